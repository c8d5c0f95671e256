# Joins the page, its styles, its modules and the script PLOT_LIBRARY into the C++ file OUTPUT, with
# no tool but CMake.
#
# Modules become one script, each after those it imports, without their `import` and `export`
# words. So they may only use `import { a, b } from "./c.js";` and `export` before a declaration,
# and their top-level names must be unique. The linter checks the first and any page load the second.
cmake_minimum_required(VERSION 3.25)

set(import_pattern "import {[^}]*} from \"(\\.[./a-z_]+\\.js)\"")

function(add_module name)
  if(name IN_LIST added)
    return()
  endif()
  list(APPEND added ${name})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/modules/${name} text)
  string(REGEX MATCHALL "\n${import_pattern}" imports "\n${text}")
  foreach(import IN LISTS imports)
    string(REGEX REPLACE "\n${import_pattern}" "\\1" dependency "${import}")
    cmake_path(REPLACE_FILENAME name ${dependency} OUTPUT_VARIABLE path)
    cmake_path(NORMAL_PATH path)
    add_module(${path})
  endforeach()
  string(REGEX REPLACE "\n${import_pattern};" "" text "\n${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}")
  return(PROPAGATE added script)
endfunction()

add_module(main.js)

file(GLOB styles ${CMAKE_CURRENT_LIST_DIR}/styles/*.css)
foreach(path IN LISTS styles)
  file(READ ${path} text)
  string(APPEND style "${text}")
endforeach()

if(PLOT_LIBRARY)
  # The map that its last line names is not in the page.
  file(READ ${PLOT_LIBRARY} plots)
  string(REGEX REPLACE "\n//# sourceMappingURL=.*" "" plots "${plots}")
endif()

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(FIND "${page}" "@data@" data_at)
string(SUBSTRING "${page}" 0 ${data_at} before_data)
string(SUBSTRING "${page}" ${data_at} -1 after_data)
string(CONFIGURE "${before_data}" before_data @ONLY)
string(CONFIGURE "${after_data}" after_data @ONLY)
file(READ ${CMAKE_CURRENT_LIST_DIR}/picture.js picture)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.cpp.in source)
string(CONFIGURE "${source}" source @ONLY)
file(WRITE ${OUTPUT} "${source}")
