set(targets lua_targets.cpp profile_targets.cpp targets.cpp)
if(PERILUNE_FUZZ)
  add_executable(fuzz ${targets} fuzzer.cpp)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_executable(fuzz ${targets} replay.cpp)
  target_compile_options(fuzz PRIVATE -O0)
  add_test(NAME fuzz_inputs COMMAND fuzz ${CMAKE_CURRENT_SOURCE_DIR}/inputs)
endif()
target_link_libraries(fuzz PRIVATE
  perilune_vm perilune_lua_headers perilune_compiler perilune_chunk perilune::profiler)
set_target_properties(fuzz PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
