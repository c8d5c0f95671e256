perilune_optimise_when_sanitized()
perilune_library(perilune_interpreter perilune_runtime perilune_compiler perilune_chunk
  perilune_lua_headers perilune_profiler_core)
target_sources(perilune_interpreter PRIVATE handlers/handler_tables.cpp handlers/translation.cpp)
set_source_files_properties(handlers/handler_tables.cpp handlers/translation.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Keeping errno would put a call, and so a stack frame, in the handler of `math.sqrt`.
target_compile_options(perilune_interpreter PRIVATE -fno-math-errno)
# The shared precompiled headers were made without that flag.
set_target_properties(perilune_interpreter PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
# Pairing two stores through a vector register only lengthens a handler.
target_compile_options(perilune_interpreter PRIVATE -fno-tree-slp-vectorize)
