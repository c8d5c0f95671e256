perilune_library(perilune_profiler_system perilune_profiler_model
  $<BUILD_INTERFACE:Boost::headers> Threads::Threads ${CMAKE_DL_LIBS})
perilune_add_folders(perilune_profiler_system files processes)
