# What `cmake --install` and the packages hold. No file has a name that the system's Lua uses.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/perilune)

# All that is installed, without the tests.
add_custom_target(perilune_product DEPENDS perilune-attach perilune-report perilune-run)

install(TARGETS perilune-attach perilune-report perilune-run)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/perilune TYPE INCLUDE)
install(FILES perilune.1 perilune-attach.1 perilune-report.1 perilune-run.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/NOTICES.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

write_basic_package_version_file(perilune-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES perilune-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/perilune-config-version.cmake
  ${PROJECT_SOURCE_DIR}/cmake/LuaHeaders.cmake DESTINATION ${package_folder})

include(InstallAgent.cmake)
include(InstallRock.cmake)
include(InstallNotices.cmake)
if(PERILUNE_BUILD_VM)
  include(InstallVm.cmake)
endif()
if(PERILUNE_PORTABLE)
  include(Portable.cmake)
else()
  # These archives fit only the abseil that they were built with, which must be the system's.
  include(InstallProfiler.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(Packages.cmake)
endif()
