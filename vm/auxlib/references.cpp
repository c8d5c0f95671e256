// luaL_ref and luaL_unref. Freed references form a chain through their own slots, so the table
// stays a sequence and its length gives the next new reference.

#include "vm/abi/lua_abi.h"

namespace perilune {
namespace {

// The slot that holds the most recently freed reference, or 0. It follows the registry's own.
constexpr int kFreedChain = LUA_RIDX_LAST + 1;

lua_Integer read_link(lua_State* L, int table, lua_Integer slot) {
  lua_rawgeti(L, table, slot);
  const lua_Integer link = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return link;
}

void write_link(lua_State* L, int table, lua_Integer slot, lua_Integer link) {
  lua_pushinteger(L, link);
  lua_rawseti(L, table, slot);
}

}  // namespace
}  // namespace perilune

int luaL_ref(lua_State* L, int t) {
  using perilune::kFreedChain, perilune::read_link, perilune::write_link;
  if (lua_isnil(L, -1)) {
    lua_pop(L, 1);
    return LUA_REFNIL;
  }
  const int table = lua_absindex(L, t);
  lua_Integer reference = read_link(L, table, kFreedChain);
  write_link(L, table, kFreedChain, reference != 0 ? read_link(L, table, reference) : 0);
  if (reference == 0) reference = static_cast<lua_Integer>(lua_rawlen(L, table)) + 1;
  lua_rawseti(L, table, reference);
  return static_cast<int>(reference);
}

void luaL_unref(lua_State* L, int t, int ref) {
  using perilune::kFreedChain, perilune::read_link, perilune::write_link;
  if (ref < 0) return;
  const int table = lua_absindex(L, t);
  write_link(L, table, ref, read_link(L, table, kFreedChain));
  write_link(L, table, kFreedChain, ref);
}
