# perilune-report as users run it, and its files as their real readers see them.
find_program(PERILUNE_NODE node)
if(NOT TARGET perilune OR NOT PERILUNE_NODE)
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS *.test.js)
if(PERILUNE_SANITIZE)
  # The outside readers would only see the same files again.
  set(tests ${CMAKE_CURRENT_SOURCE_DIR}/command.test.js)
endif()
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  add_test(NAME readers.${name} COMMAND ${PERILUNE_NODE} ${test})
  set_tests_properties(readers.${name} PROPERTIES
    ENVIRONMENT PERILUNE_BIN=$<TARGET_FILE_DIR:perilune-report>)
endforeach()
