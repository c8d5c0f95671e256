# Only perilune-report links this: the VM library has no HTTP server.
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
perilune_library(perilune_profiler_live perilune_profiler_export)
target_link_libraries(perilune_profiler_live PRIVATE PkgConfig::httplib)
set_target_properties(perilune_profiler_live PROPERTIES UNITY_BUILD ON)
# Its work is done in the other libraries.
target_compile_options(perilune_profiler_live PRIVATE -O1)
