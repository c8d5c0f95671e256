# A sanitizer has a thread of its own, which would keep this host alive.
if(NOT PERILUNE_SANITIZE)
  add_executable(last_thread_host last_thread_host.c)
  target_link_libraries(last_thread_host PRIVATE perilune::vm Threads::Threads)
  set_target_properties(last_thread_host PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME session.last_thread COMMAND last_thread_host)
  set_tests_properties(session.last_thread PROPERTIES TIMEOUT 60
    ENVIRONMENT PERILUNE_OPTIONS=--profile PASS_REGULAR_EXPRESSION "mode count.*buffered")
endif()
