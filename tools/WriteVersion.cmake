# cmake -DVERSION=... -DOUTPUT=FILE -P WriteVersion.cmake: FILE is touched only if it changes.
cmake_minimum_required(VERSION 3.25)

# `git archive` fills this in.
set(commit "$Format:%h$")
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/../.git)
  execute_process(COMMAND git describe --always --dirty --exclude=*
    WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit MATCHES "^[0-9a-f]")
  set(commit "unknown commit")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/version.cpp.in ${OUTPUT} @ONLY)
