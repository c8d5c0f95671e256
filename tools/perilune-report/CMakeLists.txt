file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune-report ${sources})
target_link_libraries(perilune-report PRIVATE perilune::profiler perilune_profiler_live absl::time)
target_compile_definitions(perilune-report PRIVATE PERILUNE_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimise and runs once. At -O0, though, the linker would give the whole program
# this file's unoptimised copies of std::string's members.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
