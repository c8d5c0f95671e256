# perilune-report as users run it, and its files as their real readers see them.
set(tools_of_accessibility chromium firefox-esr)
set(tools_of_agreement chromium)
set(tools_of_attach lua5.4 script)
set(tools_of_caveats chromium)
set(tools_of_exports go dot callgrind_annotate perl)
set(tools_of_heap chromium lua5.1 lua5.4 luajit)
set(tools_of_line_counts chromium genhtml)
set(tools_of_live chromium go)
set(tools_of_navigation chromium)
set(tools_of_page chromium)
set(tools_of_plots chromium)
set(tools_of_requests chromium lua5.4)
set(tools_of_speedscope chromium)

file(GLOB tests CONFIGURE_DEPENDS *.test.js)
if(PERILUNE_SANITIZE)
  # The outside readers would only see the same files again.
  set(tests ${CMAKE_CURRENT_SOURCE_DIR}/command.test.js)
endif()
foreach(test IN LISTS tests)
  cmake_path(GET test STEM name)
  perilune_test_needing(readers.${name} COMMAND node ${test}
    TOOLS node ${PROJECT_SOURCE_DIR}/node_modules ${tools_of_${name}})
  set_tests_properties(readers.${name} PROPERTIES
    ENVIRONMENT PERILUNE_BIN=$<TARGET_FILE_DIR:perilune-report>)
endforeach()
