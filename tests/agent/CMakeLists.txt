find_package(PkgConfig REQUIRED)
set(fixtures ${PROJECT_BINARY_DIR}/tests/fixtures)

# A sanitized agent can't be loaded into a plain program, so this one runs a script on the system's Lua.
add_executable(vendored_lua vendored_lua.c)
target_link_libraries(vendored_lua PRIVATE perilune::agent perilune_example_lua)
set_target_properties(vendored_lua PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${fixtures})
file(GLOB scripts CONFIGURE_DEPENDS scripts/*.lua)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME agent.vendored.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vendored.sh
    $<TARGET_FILE:vendored_lua> ${script})
endforeach()
if(PERILUNE_SANITIZE)
  return()
endif()

set(PERILUNE_LUA_55 ${PROJECT_SOURCE_DIR}/.tools/lua-5.5/bin/lua CACHE FILEPATH "A Lua 5.5, for tests")
set(names 5.1 5.2 5.3 5.4 5.5 luajit perilune)
set(luas lua5.1 lua5.2 lua5.3 lua5.4 ${PERILUNE_LUA_55} luajit $<TARGET_FILE:perilune>)
foreach(name lua IN ZIP_LISTS names luas)
  perilune_test_needing(agent.scripts.${name} TOOLS ${lua}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts.sh ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${lua})
endforeach()

# Hosts of other Luas. The tests that use them are skipped where those are missing.
add_executable(two_luas hosts/two_luas.c)
set(hosts two_luas)
foreach(version IN ITEMS 5.1 5.3 5.4)
  pkg_check_modules(lua${version} QUIET IMPORTED_TARGET lua${version})
  if(TARGET PkgConfig::lua${version})
    add_library(plug_in_${version} MODULE hosts/two_luas.c)
    target_compile_definitions(plug_in_${version} PRIVATE PLUG_IN)
    target_link_libraries(plug_in_${version} PRIVATE PkgConfig::lua${version})
    list(APPEND hosts plug_in_${version})
  endif()
endforeach()
pkg_check_modules(lua_cxx QUIET IMPORTED_TARGET lua5.4-c++)
# Some distributions give its functions C++ names, by which the agent doesn't know them.
include(CheckLibraryExists)
check_library_exists(lua5.4-c++ lua_sethook "" PERILUNE_LUA_CXX_HAS_C_NAMES)
if(TARGET PkgConfig::lua_cxx AND PERILUNE_LUA_CXX_HAS_C_NAMES)
  add_executable(throwing_host hosts/throwing_host.cpp)
  target_link_libraries(throwing_host PRIVATE PkgConfig::lua_cxx)
  list(APPEND hosts throwing_host)
endif()
set_target_properties(${hosts} PROPERTIES
  PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${fixtures} LIBRARY_OUTPUT_DIRECTORY ${fixtures})

set(tools_of_commands lua5.1 lua5.2 lua5.3 luajit busted luacheck
  ${fixtures}/plug_in_5.1.so ${fixtures}/plug_in_5.3.so)
set(tools_of_names luacheck)
set(tools_of_haproxy /usr/sbin/haproxy)
set(tools_of_nginx /usr/sbin/nginx ${PROJECT_SOURCE_DIR}/.tools/nginx-lua)
set(tools_of_programs nvim highlight ${fixtures}/throwing_host)
foreach(test IN ITEMS commands names hosts/haproxy hosts/nginx hosts/programs)
  cmake_path(GET test FILENAME name)
  perilune_test_needing(agent.${name} TOOLS lua5.4 ${tools_of_${name}}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test}.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${fixtures})
endforeach()
