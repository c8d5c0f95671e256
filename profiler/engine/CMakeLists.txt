# Its name is older than the folder, and installed as perilune::profiler_core.
perilune_library(perilune_profiler_core perilune_profiler_system perilune_profiler_analysis)
file(GLOB store_sources CONFIGURE_DEPENDS store/*.cpp)
target_sources(perilune_profiler_core PRIVATE ${store_sources})
