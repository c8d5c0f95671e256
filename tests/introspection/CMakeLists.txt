perilune_add_subfolders()

perilune_test(introspection_test perilune::vm perilune_profiler_export)
perilune_test_threads(introspection_test)

add_test(NAME introspection.scripts COMMAND ${PROJECT_SOURCE_DIR}/tests/lua/run
  ${perilune_command} ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
