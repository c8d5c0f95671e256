# The commit is asked for at every build. A new one compiles only this file again.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(perilune_version_source BYPRODUCTS ${version_source}
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${version_source}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteVersion.cmake
  COMMENT "Looking up the commit" VERBATIM)
add_dependencies(perilune_generated_sources perilune_version_source)
add_library(perilune_version STATIC ${version_source})
add_dependencies(perilune_version perilune_version_source)
target_include_directories(perilune_version PUBLIC ${PROJECT_SOURCE_DIR})

add_subdirectory(perilune-attach)
add_subdirectory(perilune-report)
add_subdirectory(perilune-run)
if(PERILUNE_BUILD_VM)
  add_subdirectory(perilune)
endif()
