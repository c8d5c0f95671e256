# A sanitized library cannot be linked into a plain program.
if(PERILUNE_SANITIZE)
  return()
endif()

# tests/readers follows the profiling guide and the page on recording, which need its programs.
foreach(page IN ITEMS README docs/agent docs/embedding docs/options docs/reports docs/script-api
    docs/testing docs/heap docs/line-counts docs/page docs/requests)
  cmake_path(GET page FILENAME name)
  add_test(NAME docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_examples
    ${PROJECT_SOURCE_DIR}/${page}.md $<TARGET_FILE:perilune> $<TARGET_FILE:perilune_vm>
    ${PERILUNE_LUA_INCLUDE_DIR})
endforeach()
