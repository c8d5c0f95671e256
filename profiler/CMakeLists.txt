perilune_add_subfolders()

# All that a runtime needs to embed the profiler. The page server is not part of it.
add_library(perilune_profiler INTERFACE)
add_library(perilune::profiler ALIAS perilune_profiler)
target_compile_features(perilune_profiler INTERFACE cxx_std_20)
target_link_libraries(perilune_profiler INTERFACE
  perilune_profiler_recorder perilune_profiler_native perilune_profiler_export)
