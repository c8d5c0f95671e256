cmake_minimum_required(VERSION 3.25...3.31)
project(perilune VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A Lua 5.4 VM with a profiler built in")

include(CMakeDependentOption)
option(PERILUNE_BUILD_VM "Build the VM, and not only the agent and the reports" ON)
cmake_dependent_option(PERILUNE_BUILD_TESTS "Build the tests, examples and benchmarks"
  ${PROJECT_IS_TOP_LEVEL} PERILUNE_BUILD_VM OFF)

include(cmake/Toolchain.cmake)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/PrecompiledHeaders.cmake)
include(cmake/StaticLinking.cmake)
include(cmake/Targets.cmake)

set(perilune_folders profiler runtime introspection agent vm tools packaging)
if(NOT PERILUNE_BUILD_VM)
  list(REMOVE_ITEM perilune_folders runtime introspection vm)
endif()
if(PERILUNE_BUILD_TESTS)
  enable_testing()
  list(APPEND perilune_folders examples bench tests)
endif()
foreach(folder IN LISTS perilune_folders)
  add_subdirectory(${folder})
endforeach()
