add_executable(profiler_bench profiler_bench.cpp)
target_link_libraries(profiler_bench PRIVATE perilune_profiler_core benchmark::benchmark_main)

add_test(NAME bench.profiler COMMAND profiler_bench --benchmark_min_time=0.001)
