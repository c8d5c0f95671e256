# Installs the perilune command and the VM's library.

add_dependencies(perilune_product perilune perilune_vm)
install(TARGETS perilune)
set_target_properties(perilune_vm PROPERTIES EXPORT_NAME vm)
install(TARGETS perilune_vm EXPORT vm-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT vm-targets NAMESPACE perilune:: DESTINATION ${package_folder})
# For perilune-run --vm perilune.
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/perilune/vm
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/perilune)

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(perilune.pc.in perilune.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perilune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
