# What `cmake --install` and the Debian package hold. No file has a name that the system's Lua uses.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/perilune)

install(TARGETS perilune perilune-report perilune-run)

set_target_properties(perilune_vm PROPERTIES EXPORT_NAME vm)
install(TARGETS perilune_vm EXPORT vm-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT vm-targets NAMESPACE perilune:: DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/perilune TYPE INCLUDE)

include(InstallProfiler.cmake)
include(InstallAgent.cmake)

install(FILES perilune.1 perilune-report.1 perilune-run.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/NOTICES.md TYPE DOC OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
foreach(package IN ITEMS libjs-dygraphs libprotozero-dev libabsl-dev libcli11-dev liblua5.4-dev)
  install(FILES /usr/share/doc/${package}/copyright
    DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${package} OPTIONAL)
endforeach()

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(perilune.pc.in perilune.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perilune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

write_basic_package_version_file(perilune-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES perilune-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/perilune-config-version.cmake
  DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Perilune authors")
  set(CPACK_PACKAGE_DESCRIPTION "Runs Lua 5.4 programs and C modules unchanged, and reports their
calls, time, allocations and garbage collector pauses.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The command loads libedit only when it needs a prompt.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libedit2)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "liblua5.4-dev, libabsl-dev, zlib1g-dev")
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
