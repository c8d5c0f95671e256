add_executable(metrics_api_test metrics_api_test.c)
target_link_libraries(metrics_api_test PRIVATE perilune::vm)
set_target_properties(metrics_api_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME metrics_api_test COMMAND metrics_api_test)
