file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune-attach ${sources} ${PROJECT_SOURCE_DIR}/vm/probes/stack_peek.cpp)
target_link_libraries(perilune-attach PRIVATE perilune_profiler_session perilune_version)
