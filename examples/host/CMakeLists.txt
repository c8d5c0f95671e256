add_executable(host host.c)
target_link_libraries(host PRIVATE perilune::vm)
set_target_properties(host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME example.host COMMAND host)
set_tests_properties(example.host PROPERTIES
  PASS_REGULAR_EXPRESSION "request;handle \\(server:1\\);string.format \\[C\\] [0-9]+")
