file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune-report ${sources})
target_link_libraries(perilune-report PRIVATE perilune::profiler)
target_compile_definitions(perilune-report PRIVATE PERILUNE_VERSION="${PROJECT_VERSION}")
# CLI11 takes several times longer to optimise than the rest of the program, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
