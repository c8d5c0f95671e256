find_library(PERILUNE_RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
perilune_test(profiler_engine_test perilune_profiler_recorder ${PERILUNE_RAPIDCHECK_LIBRARY})
perilune_thread_test(profiler_engine_test.threads profiler_engine_test
  --gtest_filter=Ticker.*:*AnotherThread*)
# It has an operator new of its own, which ThreadSanitizer's would clash with.
if(PERILUNE_SANITIZE STREQUAL thread)
  target_link_options(profiler_engine_test PRIVATE -fno-sanitize-link-c++-runtime)
endif()
