# Debian's programs, C modules and hosts, compared with the same on Debian's lua5.4.
set(checks luacheck module_names dkjson commands modules)
# A sanitized library cannot be preloaded into a plain program.
if(NOT PERILUNE_SANITIZE)
  list(APPEND checks call_counts workloads gnuplot lighttpd)
endif()

foreach(check IN LISTS checks)
  add_test(NAME compat.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${check}.sh
    $<TARGET_FILE:perilune> $<TARGET_FILE:perilune_vm>)
  set_tests_properties(compat.${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME compat.random_programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random_programs/run
  $<TARGET_FILE:perilune> 1 $<IF:$<BOOL:${PERILUNE_SANITIZE}>,50,300>)
