# Debian's programs, C modules and hosts, compared with the same on Debian's lua5.4.
set(checks luacheck module_names dkjson commands modules line_counts)
# A sanitized library cannot be preloaded into a plain program.
if(NOT PERILUNE_SANITIZE)
  list(APPEND checks call_counts workloads gnuplot lighttpd preload)
endif()

set(tools_of_luacheck luacheck)
set(tools_of_module_names luacheck)
set(tools_of_call_counts luacheck)
set(tools_of_line_counts luacheck)
set(tools_of_commands busted luarocks)
set(tools_of_gnuplot gnuplot)
set(tools_of_lighttpd /usr/sbin/lighttpd /usr/lib/lighttpd/mod_magnet.so)
set(tools_of_preload lua5.1)
foreach(check IN LISTS checks)
  perilune_test_needing(compat.${check} TOOLS lua5.4 ${tools_of_${check}} COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/${check}.sh $<TARGET_FILE:perilune> $<TARGET_FILE:perilune_vm>)
endforeach()

add_library(length_probe MODULE lengths/length_probe.cpp)
target_link_libraries(length_probe PRIVATE perilune_lua_headers)
set_target_properties(length_probe PROPERTIES PREFIX "")
# Stock Lua loads it too, and has no sanitizer's runtime.
target_compile_options(length_probe PRIVATE -fno-sanitize=all)
target_link_options(length_probe PRIVATE -fno-sanitize=all)
add_test(NAME compat.lengths COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lengths/run
  $<TARGET_FILE:perilune> $<TARGET_FILE:length_probe> $<IF:$<BOOL:${PERILUNE_SANITIZE}>,7,12>)

add_test(NAME compat.random_programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random_programs/run
  $<TARGET_FILE:perilune> 1 $<IF:$<BOOL:${PERILUNE_SANITIZE}>,50,300>)
