// A C module that makes and fills tables as C code does. It links no Lua library, so stock Lua and
// Perilune can both load it.

#include <lua.hpp>

namespace {

int create_table(lua_State* L) {
  lua_createtable(L, static_cast<int>(luaL_checkinteger(L, 1)),
                  static_cast<int>(luaL_checkinteger(L, 2)));
  return 1;
}

int set_item(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 3);
  lua_rawseti(L, 1, luaL_checkinteger(L, 2));
  return 0;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int luaopen_length_probe(lua_State* L) {
  static constexpr luaL_Reg kFunctions[] = {
      {"createtable", create_table}, {"rawseti", set_item}, {nullptr, nullptr}};
  lua_newtable(L);
  luaL_setfuncs(L, kFunctions, 0);
  return 1;
}
