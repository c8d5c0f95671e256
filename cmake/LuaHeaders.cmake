# Sets PERILUNE_LUA_INCLUDE_DIR to the folder of Lua 5.4's headers, or else
# perilune_lua_headers_fault to the reason. The installed package uses this too.

function(perilune_check_lua_headers result folder)
  set(version)
  if(EXISTS ${folder}/lua.h)
    file(STRINGS ${folder}/lua.h version REGEX "^#define[ \t]+LUA_VERSION_NUM[ \t]+504")
  endif()
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT PERILUNE_LUA_INCLUDE_DIR)
  pkg_search_module(perilune_lua QUIET lua5.4 lua-5.4 lua54 lua)
endif()
find_path(PERILUNE_LUA_INCLUDE_DIR lua.h HINTS ${perilune_lua_INCLUDE_DIRS}
  PATH_SUFFIXES lua5.4 lua54 lua-5.4 VALIDATOR perilune_check_lua_headers)

# A folder that the user named has not been checked.
set(perilune_has_lua_headers TRUE)
perilune_check_lua_headers(perilune_has_lua_headers ${PERILUNE_LUA_INCLUDE_DIR})
if(NOT PERILUNE_LUA_INCLUDE_DIR)
  set(perilune_lua_headers_fault
    "Lua 5.4's headers were not found: install them, or set PERILUNE_LUA_INCLUDE_DIR.")
elseif(NOT perilune_has_lua_headers)
  set(perilune_lua_headers_fault "${PERILUNE_LUA_INCLUDE_DIR} has no lua.h of Lua 5.4.")
  set(PERILUNE_LUA_INCLUDE_DIR "")
endif()
