# Its work is done in the other libraries.
add_compile_options(-O1)
# Only perilune-report links this: the VM library has no HTTP server.
perilune_library(perilune_profiler_live perilune_profiler_export)
if(TARGET httplib::httplib)
  target_link_libraries(perilune_profiler_live PRIVATE httplib::httplib)
  target_compile_definitions(perilune_profiler_live PRIVATE PERILUNE_HAS_SERVER)
endif()
