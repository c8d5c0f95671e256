perilune_test(compiler_test perilune_compiler perilune_chunk)
target_compile_definitions(compiler_test PRIVATE LUA_TEST_FOLDER="${PROJECT_SOURCE_DIR}/tests/lua")
