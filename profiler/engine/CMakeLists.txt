# Its name is older than the folder, and installed as perilune::profiler_core.
perilune_library(perilune_profiler_core perilune_profiler_system perilune_profiler_analysis)
perilune_add_folders(perilune_profiler_core store)
