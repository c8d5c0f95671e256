find_library(PERILUNE_RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
perilune_test(profiler_engine_test perilune_profiler_recorder ${PERILUNE_RAPIDCHECK_LIBRARY})
perilune_thread_test(profiler_engine_test.threads profiler_engine_test
  --gtest_filter=Ticker.*:*AnotherThread*)
# That test has an operator new of its own, which ThreadSanitizer's would clash with.
if(PERILUNE_SANITIZE STREQUAL thread)
  set_source_files_properties(memory_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
