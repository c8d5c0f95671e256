// The part of Lua 5.4's lua.h that the agent and introspection/ use, on top of whichever Lua the
// agent serves. Nothing here has a symbol, so nothing can stand in for a function of that Lua.
#pragma once

extern "C++" {
#include <cstring>

#include "agent/host_lua.h"
}

// NOLINTBEGIN(readability-identifier-naming): the names are Lua's.
enum { LUA_OK = 0, LUA_YIELD = 1, LUA_MULTRET = -1 };
enum { LUA_TNONE = -1, LUA_TNIL, LUA_TBOOLEAN, LUA_TLIGHTUSERDATA, LUA_TNUMBER, LUA_TSTRING };
enum { LUA_TTABLE = 5, LUA_TFUNCTION, LUA_TUSERDATA, LUA_TTHREAD };
enum { LUA_GCSTOP = 0, LUA_GCCOLLECT = 2, LUA_GCCOUNT, LUA_GCCOUNTB };
// In 5.1 the last is the return from a function that a tail call replaced.
enum { LUA_HOOKCALL, LUA_HOOKRET, LUA_HOOKLINE, LUA_HOOKCOUNT, LUA_HOOKTAILCALL };
enum { LUA_MASKCALL = 1, LUA_MASKRET = 2, LUA_MASKLINE = 4, LUA_MASKCOUNT = 8 };

#define LUA_REGISTRYINDEX (perilune::agent::host.registry_index)

#define lua_gettop perilune::agent::host.gettop
#define lua_settop perilune::agent::host.settop
#define lua_checkstack perilune::agent::host.checkstack
#define lua_pushvalue perilune::agent::host.pushvalue
#define lua_toclose perilune::agent::host.toclose
#define lua_type perilune::agent::host.type
#define lua_typename perilune::agent::host.type_name
#define lua_rawequal perilune::agent::host.rawequal
#define lua_rawlen perilune::agent::host.rawlen
#define lua_toboolean perilune::agent::host.toboolean
#define lua_tolstring perilune::agent::host.tolstring
#define lua_touserdata perilune::agent::host.touserdata
#define lua_tothread perilune::agent::host.tothread
#define lua_tocfunction perilune::agent::host.tocfunction
#define lua_iscfunction perilune::agent::host.iscfunction
#define lua_topointer perilune::agent::host.topointer
#define lua_pushnil perilune::agent::host.pushnil
#define lua_pushboolean perilune::agent::host.pushboolean
#define lua_pushinteger perilune::agent::host.pushinteger
#define lua_pushnumber perilune::agent::host.pushnumber
#define lua_pushlstring perilune::agent::host.pushlstring
#define lua_pushlightuserdata perilune::agent::host.pushlightuserdata
#define lua_pushcclosure perilune::agent::host.pushcclosure
#define lua_pushthread perilune::agent::host.pushthread
#define lua_newuserdatauv perilune::agent::host.newuserdata
#define lua_concat perilune::agent::host.concat
#define lua_createtable perilune::agent::host.createtable
#define lua_getfield perilune::agent::host.getfield
#define lua_setfield perilune::agent::host.setfield
#define lua_rawget perilune::agent::host.rawget
#define lua_rawset perilune::agent::host.rawset
#define lua_rawgeti perilune::agent::host.rawgeti
#define lua_rawseti perilune::agent::host.rawseti
#define lua_next perilune::agent::host.next
#define lua_getmetatable perilune::agent::host.getmetatable
#define lua_setmetatable perilune::agent::host.setmetatable
#define lua_callk perilune::agent::host.call
#define lua_error perilune::agent::host.error
#define lua_status perilune::agent::host.status
#define lua_gc perilune::agent::host.gc
#define lua_getallocf perilune::agent::host.getallocf
#define lua_setallocf perilune::agent::host.setallocf
#define lua_getstack perilune::agent::host.getstack
#define lua_getinfo perilune::agent::host.getinfo
#define lua_getlocal perilune::agent::host.getlocal
#define lua_getupvalue perilune::agent::host.getupvalue
#define lua_sethook perilune::agent::host.sethook
#define lua_gethook perilune::agent::host.gethook
#define lua_gethookmask perilune::agent::host.gethookmask
#define lua_gethookcount perilune::agent::host.gethookcount

// In 5.1, the indices of the environment and the globals come between.
static inline int lua_upvalueindex(int number) {
  return LUA_REGISTRYINDEX - (perilune::agent::host.version == 501 ? 2 : 0) - number;
}
static inline void lua_pushglobaltable(lua_State* L) {
  if (perilune::agent::host.version == 501) return lua_pushvalue(L, LUA_REGISTRYINDEX - 2);
  lua_rawgeti(L, LUA_REGISTRYINDEX, 2);
}
static inline void lua_pop(lua_State* L, int count) { lua_settop(L, -count - 1); }
static inline void lua_replace(lua_State* L, int index) {
  perilune::agent::host.copy(L, -1, index);
  lua_pop(L, 1);
}
static inline bool lua_isnil(lua_State* L, int index) { return lua_type(L, index) == LUA_TNIL; }
static inline bool lua_isnoneornil(lua_State* L, int index) { return lua_type(L, index) <= 0; }
static inline bool lua_istable(lua_State* L, int index) { return lua_type(L, index) == LUA_TTABLE; }
static inline lua_Number lua_tonumber(lua_State* L, int index) {
  return perilune::agent::host.tonumber(L, index, nullptr);
}
static inline void lua_newtable(lua_State* L) { lua_createtable(L, 0, 0); }
static inline void lua_pushcfunction(lua_State* L, lua_CFunction f) { lua_pushcclosure(L, f, 0); }
static inline void lua_pushstring(lua_State* L, const char* text) {
  lua_pushlstring(L, text, std::strlen(text));
}
static inline void lua_pushliteral(lua_State* L, const char* text) { lua_pushstring(L, text); }
static inline int lua_pcall(lua_State* L, int arguments, int results, int handler) {
  return perilune::agent::host.pcall(L, arguments, results, handler, 0, nullptr);
}
// NOLINTEND(readability-identifier-naming)
