cmake_minimum_required(VERSION 3.25)
project(perilune VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A Lua 5.4 VM with a profiler built in")

option(PERILUNE_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Toolchain.cmake)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Targets.cmake)

set(perilune_folders profiler runtime introspection agent vm tools packaging)
if(PERILUNE_BUILD_TESTS)
  enable_testing()
  list(APPEND perilune_folders examples bench tests)
endif()
foreach(folder IN LISTS perilune_folders)
  add_subdirectory(${folder})
endforeach()
