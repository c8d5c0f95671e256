file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune-report ${sources})
find_package(CLI11 REQUIRED)
target_link_libraries(perilune-report PRIVATE
  perilune::profiler perilune_profiler_live perilune_version absl::time CLI11::CLI11)
# CLI11 is slow to optimise and runs once. At -O0, though, the linker would give the whole program
# this file's unoptimised copies of std::string's members.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
