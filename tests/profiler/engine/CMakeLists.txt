find_library(PERILUNE_RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
perilune_test(profiler_engine_test perilune_profiler_recorder ${PERILUNE_RAPIDCHECK_LIBRARY})
perilune_thread_test(profiler_engine_test.threads profiler_engine_test
  --gtest_filter=Ticker.*:*AnotherThread*)
