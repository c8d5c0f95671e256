perilune_test(chunk_test perilune_chunk perilune_compiler)
target_compile_definitions(chunk_test PRIVATE FIXTURE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

add_test(NAME chunk_version_1 COMMAND perilune
  ${CMAKE_CURRENT_SOURCE_DIR}/run_version_1.lua ${CMAKE_CURRENT_SOURCE_DIR})
