add_executable(calculator main.cpp machine.cpp)
target_link_libraries(calculator PRIVATE perilune::profiler)
set_target_properties(calculator PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME example.calculator COMMAND calculator --profile=trace)
set_tests_properties(example.calculator PROPERTIES
  PASS_REGULAR_EXPRESSION "75025.*242,785.* fib \\(program:1\\)")
