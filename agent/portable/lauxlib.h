// The same for lauxlib.h.
#pragma once

#include "agent/portable/lua.h"

// NOLINTBEGIN(readability-identifier-naming): the names are Lua's.
struct luaL_Reg {
  const char* name;
  lua_CFunction func;
};

#define luaL_checktype perilune::agent::host.checktype
#define luaL_checklstring perilune::agent::host.checklstring
#define luaL_checknumber perilune::agent::host.checknumber
#define luaL_checkudata perilune::agent::host.checkudata
#define luaL_newmetatable perilune::agent::host.newmetatable
#define luaL_where perilune::agent::host.where

static inline void luaL_argcheck(lua_State* L, bool holds, int argument, const char* message) {
  if (!holds) perilune::agent::host.argerror(L, argument, message);
}
static inline void luaL_argexpected(lua_State* L, bool holds, int argument, const char* type) {
  if (!holds) perilune::agent::host.typeerror(L, argument, type);
}
static inline const char* luaL_optstring(lua_State* L, int argument, const char* otherwise) {
  return lua_isnoneornil(L, argument) ? otherwise : luaL_checklstring(L, argument, nullptr);
}
static inline int luaL_loadbuffer(lua_State* L, const char* code, std::size_t size,
                                  const char* name) {
  return perilune::agent::host.loadbuffer(L, code, size, name, nullptr);
}
// NOLINTEND(readability-identifier-naming)
