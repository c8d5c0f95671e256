#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using Tables = StateFixture;

TEST_F(Tables, EverySetterMeetsEveryGetter) {
  lua_createtable(L, 2, 2);
  push("'by field', 'by index', 'by raw index', 'by pointer', 'key', 'by table', 2.0, 'by raw'");
  lua_rawset(L, 1);
  lua_settable(L, 1);
  lua_rawsetp(L, 1, this);
  lua_rawseti(L, -4, -5);
  lua_seti(L, -3, 1);
  lua_setfield(L, -2, "name");

  EXPECT_EQ(lua_getfield(L, 1, "key"), LUA_TSTRING);
  EXPECT_EQ(lua_geti(L, 1, -5), LUA_TSTRING);
  EXPECT_EQ(lua_rawgeti(L, 1, 2), LUA_TSTRING);
  EXPECT_EQ(lua_rawgetp(L, 1, this), LUA_TSTRING);
  lua_pushnumber(L, 1.0);
  EXPECT_EQ(lua_gettable(L, 1), LUA_TSTRING);
  lua_pushstring(L, "name");
  EXPECT_EQ(lua_rawget(L, 1), LUA_TSTRING);
  EXPECT_EQ(lua_rawgetp(L, 1, nullptr), LUA_TNIL);
  EXPECT_EQ(stack(),
            "table 'by table' 'by raw index' 'by raw' 'by pointer' 'by index' 'by field' nil");
}

TEST_F(Tables, OnlyRawAccessSkipsMetamethods) {
  push(R"(setmetatable({}, { __index = function(_, k) return k .. "?" end,
                            __newindex = function(_, k, v) log = (log or "") .. k .. v end }))");
  push("'c', 3, 2, 1");
  lua_setfield(L, 1, "a");
  lua_seti(L, 1, 9);
  lua_settable(L, 1);
  lua_getglobal(L, "log");
  lua_getfield(L, 1, "a");
  lua_geti(L, 1, 9);
  lua_rawgeti(L, 1, 9);
  lua_pushstring(L, "c");
  lua_gettable(L, 1);
  EXPECT_EQ(stack(), "table 'a192c3' 'a?' '9?' nil 'c?'");
  EXPECT_EQ(run([](lua_State* L) { return lua_getfield(L, 1, "x"); }, "f(1)"),
            "'attempt to index a number value'");
  EXPECT_EQ(run([](lua_State* L) { return lua_rawset(L, 1), 0; }, "f({}, nil, 1)"),
            "'table index is nil'");
}

TEST_F(Tables, PresizedListHasTheBorderOfWhatWasStored) {
  lua_createtable(L, 100, 0);
  EXPECT_EQ(lua_rawlen(L, 1), 0U);
  for (int i = 1; i <= 10; ++i) {
    lua_pushinteger(L, i);
    lua_rawseti(L, 1, i);
    EXPECT_EQ(lua_rawlen(L, 1), static_cast<size_t>(i));
  }
}

TEST_F(Tables, NextVisitsEachEntryOnce) {
  push("{ 1, 2, x = 4, [{}] = 8, [-1] = 16 }");
  lua_Integer sum = 0;
  for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) sum += lua_tointeger(L, -1);
  EXPECT_EQ(sum, 31);
  EXPECT_EQ(stack(), "table");
}

TEST_F(Tables, MetatablesBelongToObjectsOrToTypes) {
  push("{}, 1, { __index = math }");
  EXPECT_FALSE(lua_getmetatable(L, 1));
  EXPECT_FALSE(lua_getmetatable(L, 2));
  lua_pushvalue(L, 3);
  lua_setmetatable(L, 1);
  lua_setmetatable(L, 2);
  EXPECT_TRUE(lua_getmetatable(L, 1));
  EXPECT_EQ(stack(), "table 1 table");
  EXPECT_EQ(run("return (2.5):floor(), getmetatable({})"), "2 nil");
  push("1, nil");
  lua_setmetatable(L, 1);
  EXPECT_FALSE(lua_getmetatable(L, 1));
}

TEST_F(Tables, RegistryHoldsTheMainThreadAndTheGlobals) {
  EXPECT_EQ(lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD), LUA_TTHREAD);
  EXPECT_EQ(lua_tothread(L, 1), L);
  lua_settop(L, 0);
  push("{ name = 'replaced' }");
  lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
  lua_gc(L, LUA_GCCOLLECT);
  lua_getglobal(L, "name");
  EXPECT_EQ(run("return name, print"), "'replaced' 'replaced' nil");
}

TEST_F(Tables, StoresFromCReachCachedSites) {
  run("class = {} object = setmetatable({}, { __index = class }) "
      "function read() return object.x end");
  for (const char* value : {"1", "2", "nil", "3"}) {
    push(std::string("class, ") + value);
    lua_setfield(L, 1, "x");
    lua_settop(L, 0);
    EXPECT_EQ(run("read() return read()"), value);
  }
}

// Stores a new table in its upvalue, user value and metatable, and returns those it replaces.
int exchange_children(lua_State* L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_getiuservalue(L, lua_upvalueindex(2), 1);
  if (lua_getmetatable(L, lua_upvalueindex(2)) == 0) lua_pushnil(L);
  lua_copy(L, 1, lua_upvalueindex(1));
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, lua_upvalueindex(2), 1);
  lua_pushvalue(L, 3);
  lua_setmetatable(L, lua_upvalueindex(2));
  return 3;
}

TEST_F(Tables, StoresFromCDuringMarkingKeepTheirValues) {
  const auto make = [](lua_State* L) {
    lua_pushnil(L);
    lua_newuserdatauv(L, 0, 1);
    lua_pushcclosure(L, exchange_children, 2);
    return 1;
  };
  EXPECT_EQ(run(make, R"(
    collectgarbage("incremental", 100, 100, 8)
    local holders, witness = {}, setmetatable({}, { __mode = "v" })
    for i = 1, 40 do holders[i] = f() end
    for round = 1, 20 do
      for i, exchange in ipairs(holders) do
        local key = (round * 100 + i) * 3
        local a, b, c = { key }, { key + 1 }, { key + 2 }
        witness[key], witness[key + 1], witness[key + 2] = a, b, c
        for j, old in ipairs { exchange(a, b, c) } do assert(witness[key - 301 + j] == old) end
        a, b, c = nil
        collectgarbage("step")
      end
    end
    return "intact")"),
            "'intact'");
}

}  // namespace
}  // namespace perilune::testing
