# A sanitized library cannot be linked into a plain program.
if(PERILUNE_SANITIZE)
  return()
endif()

foreach(page IN ITEMS options script-api embedding)
  add_test(NAME docs.${page} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_examples
    ${PROJECT_SOURCE_DIR}/docs/${page}.md $<TARGET_FILE:perilune> $<TARGET_FILE:perilune_vm>
    ${PERILUNE_LUA_INCLUDE_DIR})
endforeach()
