// The C side of the `c_api` workload: what bindings and serialisers typically do.

#include "vm/abi/lua_abi.h"

namespace {

constexpr char kVectorType[] = "bench.vector";

struct Vector {
  double x;
  double y;
};

int push_vector(lua_State* L, Vector value) {
  *static_cast<Vector*>(lua_newuserdatauv(L, sizeof(Vector), 0)) = value;
  luaL_setmetatable(L, kVectorType);
  return 1;
}

Vector check_vector(lua_State* L, int index) {
  return *static_cast<Vector*>(luaL_checkudata(L, index, kVectorType));
}

int new_vector(lua_State* L) {
  return push_vector(L, {luaL_checknumber(L, 1), luaL_checknumber(L, 2)});
}

int add_vectors(lua_State* L) {
  const Vector a = check_vector(L, 1);
  const Vector b = check_vector(L, 2);
  return push_vector(L, {a.x + b.x, a.y + b.y});
}

int dot(lua_State* L) {
  const Vector a = check_vector(L, 1);
  const Vector b = check_vector(L, 2);
  lua_pushnumber(L, a.x * b.x + a.y * b.y);
  return 1;
}

int add(lua_State* L) {
  lua_pushinteger(L, luaL_checkinteger(L, 1) + luaL_checkinteger(L, 2));
  return 1;
}

// rows(count): a list of records, as a database driver would return.
int rows(lua_State* L) {
  const lua_Integer count = luaL_checkinteger(L, 1);
  lua_newtable(L);
  for (lua_Integer i = 1; i <= count; ++i) {
    lua_createtable(L, 0, 3);
    lua_pushinteger(L, i);
    lua_setfield(L, -2, "id");
    lua_pushstring(L, i % 2 == 0 ? "even" : "odd");
    lua_setfield(L, -2, "name");
    lua_pushnumber(L, static_cast<double>(i) / 2);
    lua_setfield(L, -2, "price");
    lua_rawseti(L, -2, i);
  }
  return 1;
}

// count_fields(rows): visits every field, as an encoder would.
int count_fields(lua_State* L) {
  lua_Integer total = 0;
  for (lua_Integer i = 1; lua_geti(L, 1, i) == LUA_TTABLE; ++i) {
    for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) ++total;
    lua_getfield(L, -1, "id");
    total += lua_tointeger(L, -1);
    lua_pop(L, 2);
  }
  lua_pushinteger(L, total);
  return 1;
}

// dispatch(count, callback): calls back, protected every other time, as an event loop would.
int dispatch(lua_State* L) {
  const lua_Integer count = luaL_checkinteger(L, 1);
  for (lua_Integer i = 1; i <= count; ++i) {
    lua_pushvalue(L, 2);
    lua_pushinteger(L, i);
    if (i % 2 == 0) {
      lua_call(L, 1, 0);
    } else if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
      return lua_error(L);
    }
  }
  return 0;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) int luaopen_bench_c_api(lua_State* L) {
  static constexpr luaL_Reg kMethods[] = {{"__add", add_vectors}, {"dot", dot}, {}};
  static constexpr luaL_Reg kFunctions[] = {{"vector", new_vector}, {"add", add},
                                            {"rows", rows},         {"count_fields", count_fields},
                                            {"dispatch", dispatch}, {}};
  luaL_newmetatable(L, kVectorType);
  luaL_setfuncs(L, kMethods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  luaL_newlib(L, kFunctions);
  return 1;
}
