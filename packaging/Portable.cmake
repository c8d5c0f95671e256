# What the portable archive needs besides being linked statically.

foreach(target IN ITEMS perilune perilune_vm perilune_agent_library)
  target_sources(${target} PRIVATE start_unwinder.cpp)
endforeach()

# Debian has no static mimalloc, so the archive carries the shared one.
if(TARGET mimalloc)
  install(FILES $<TARGET_FILE:mimalloc> DESTINATION ${CMAKE_INSTALL_LIBDIR}/perilune
    RENAME $<TARGET_SONAME_FILE_NAME:mimalloc>)
  set_target_properties(perilune PROPERTIES
    INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/perilune)
endif()
