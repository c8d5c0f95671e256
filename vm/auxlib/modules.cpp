// Filling and registering modules.

#include "vm/abi/lua_abi.h"

void luaL_setfuncs(lua_State* L, const luaL_Reg* l, int nup) {
  luaL_checkstack(L, nup + 1, "too many upvalues");
  const int module = lua_gettop(L) - nup;
  for (const luaL_Reg* entry = l; entry->name != nullptr; ++entry) {
    if (entry->func != nullptr) {
      for (int upvalue = 1; upvalue <= nup; ++upvalue) lua_pushvalue(L, module + upvalue);
      lua_pushcclosure(L, entry->func, nup);
    } else {
      lua_pushboolean(L, 0);  // a placeholder
    }
    lua_setfield(L, module, entry->name);
  }
  lua_settop(L, module);
}

int luaL_getsubtable(lua_State* L, int idx, const char* fname) {
  const int owner = lua_absindex(L, idx);
  if (lua_getfield(L, owner, fname) == LUA_TTABLE) return 1;
  lua_newtable(L);
  lua_copy(L, -1, -2);
  lua_setfield(L, owner, fname);
  return 0;
}

void luaL_requiref(lua_State* L, const char* modname, lua_CFunction openf, int glb) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  const int loaded = lua_gettop(L);
  lua_getfield(L, loaded, modname);
  if (lua_toboolean(L, -1) == 0) {
    lua_pushcfunction(L, openf);
    lua_pushstring(L, modname);
    lua_call(L, 1, 1);
    lua_copy(L, -1, -2);
    lua_setfield(L, loaded, modname);
  }
  lua_copy(L, -1, loaded);
  if (glb != 0) lua_setglobal(L, modname);
  lua_settop(L, loaded);
}
