perilune_test(capi_test perilune_vm perilune_lua_headers Threads::Threads)
target_compile_definitions(capi_test PRIVATE
  ALLOCATION_SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/allocation_scripts")

add_test(NAME capi_test.profiled COMMAND capi_test --gtest_filter=-Allocat*:States.*)
set_tests_properties(capi_test.profiled PROPERTIES
  ENVIRONMENT "PERILUNE_OPTIONS=--profile=trace --profile-out=${CMAKE_CURRENT_BINARY_DIR}/run.folded")
if(PERILUNE_STRESS)
  add_test(NAME capi_test.stress COMMAND capi_test --gtest_filter=-Allocat*:States.*)
  set_tests_properties(capi_test.stress PROPERTIES ENVIRONMENT PERILUNE_STRESS=1)
endif()

perilune_thread_test(capi_test.threads capi_test --gtest_filter=States.*Threads*)
set_tests_properties(capi_test.threads PROPERTIES
  ENVIRONMENT "PERILUNE_OPTIONS=--profile --profile-out=${CMAKE_CURRENT_BINARY_DIR}/threads.plcap")

add_test(NAME capi_exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports
  $<TARGET_FILE:perilune_vm> $<TARGET_FILE:perilune>)
