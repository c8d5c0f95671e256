#include "vm/auxlib/library_name.h"

#include <cstring>

namespace perilune {
namespace {

// A string key of the table on top whose value is the one at `wanted`; the table keeps it alive.
const char* key_holding(lua_State* L, int wanted) {
  for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || lua_rawequal(L, -1, wanted) == 0) continue;
    const char* key = lua_tostring(L, -2);
    lua_pop(L, 2);
    return key;
  }
  return nullptr;
}

// The stack ends with a module's name and its value.
const char* push_name_in_module(lua_State* L, int function) {
  if (lua_type(L, -2) != LUA_TSTRING) return nullptr;
  const char* module = lua_tostring(L, -2);
  if (lua_rawequal(L, -1, function) != 0) return lua_pushstring(L, module);
  const char* field = lua_istable(L, -1) ? key_holding(L, function) : nullptr;
  if (field == nullptr) return nullptr;
  if (std::strcmp(module, LUA_GNAME) == 0) return lua_pushstring(L, field);
  return lua_pushfstring(L, "%s.%s", module, field);
}

}  // namespace

const char* push_library_name(lua_State* L, lua_State* thread, lua_Debug& call) {
  constexpr int kSlotsNeeded = 8;
  luaL_checkstack(L, kSlotsNeeded, "not enough stack");
  // Asking `L` about another thread's call works too, but has to search for that thread.
  lua_State* asked = lua_checkstack(thread, 1) != 0 ? thread : L;
  lua_getinfo(asked, "f", &call);
  lua_xmove(asked, L, 1);
  const int function = lua_gettop(L);
  if (lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE) {
    for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) {
      const char* name = push_name_in_module(L, function);
      if (name == nullptr) continue;
      lua_copy(L, -1, function);
      lua_settop(L, function);
      return name;
    }
  }
  lua_settop(L, function - 1);
  return nullptr;
}

}  // namespace perilune
