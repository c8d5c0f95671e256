# A user's project: a host of the VM in C, and a runtime that embeds only the profiler.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(PERILUNE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(perilune GIT_REPOSITORY ${PERILUNE_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(perilune)
else()
  find_package(perilune 0.1 REQUIRED COMPONENTS vm profiler)
endif()

add_executable(host host.c)
target_link_libraries(host PRIVATE perilune::vm)
add_executable(runtime runtime.cpp)
target_link_libraries(runtime PRIVATE perilune::profiler)

enable_testing()
add_test(NAME host COMMAND host)
add_test(NAME runtime COMMAND runtime)
set_tests_properties(host PROPERTIES PASS_REGULAR_EXPRESSION "greet[^\n]* 3\n")
set_tests_properties(runtime PROPERTIES PASS_REGULAR_EXPRESSION "^step 1\nloss 2\n")
