#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using Stack = StateFixture;

TEST_F(Stack, TopGrowsWithNilsAndShrinks) {
  push("1, 2, 3");
  EXPECT_EQ(lua_absindex(L, -1), 3);
  EXPECT_EQ(lua_absindex(L, LUA_REGISTRYINDEX), LUA_REGISTRYINDEX);
  EXPECT_EQ(lua_absindex(L, lua_upvalueindex(1)), lua_upvalueindex(1));
  lua_settop(L, -3);
  lua_settop(L, 3);
  EXPECT_EQ(lua_type(L, 4), LUA_TNONE);
  EXPECT_EQ(stack(), "1 nil nil");
}

TEST_F(Stack, RotatesAndCopies) {
  push("1, 2, 3, 4, 5");
  lua_rotate(L, 2, 1);
  EXPECT_EQ(stack(), "1 5 2 3 4");
  push("1, 2, 3, 4, 5");
  lua_rotate(L, -5, -2);
  lua_rotate(L, 3, 3);
  lua_rotate(L, 1, 0);
  EXPECT_EQ(stack(), "3 4 5 1 2");
  push("1, 2, 3");
  lua_copy(L, -1, 1);
  lua_pushvalue(L, 2);
  EXPECT_EQ(stack(), "3 2 3 2");
}

TEST_F(Stack, GrowsOnRequestUpToTheLimit) {
  ASSERT_TRUE(lua_checkstack(L, 50000));
  // The promised room survives a collection, which may shrink stacks.
  lua_gc(L, LUA_GCCOLLECT);
  for (int i = 1; i <= 50000; ++i) lua_pushinteger(L, i);
  EXPECT_FALSE(lua_checkstack(L, 1000000));
  EXPECT_FALSE(lua_checkstack(L, INT_MAX));
  EXPECT_EQ(lua_tointeger(L, 25000), 25000);
  lua_settop(L, 0);
  EXPECT_EQ(run([](lua_State* L) { return luaL_checkstack(L, 2000000, "reason"), 0; }, "f()"),
            "'test:1: stack overflow (reason)'");
}

TEST_F(Stack, HasTwentyFreeSlotsAtAnyDepth) {
  const auto fill = [](lua_State* L) {
    for (int i = 1; i <= LUA_MINSTACK; ++i) lua_pushinteger(L, i);
    return LUA_MINSTACK;
  };
  EXPECT_EQ(run(fill,
                "local function deep(n) return n == 0 and 0 or select(20, f()) + deep(n - 1) end "
                "return deep(300), coroutine.wrap(deep)(300)"),
            "6000 6000");
}

TEST_F(Stack, MovesValuesBetweenThreads) {
  lua_State* other = lua_newthread(L);
  push("1, 'two', {}");
  lua_xmove(L, other, 2);
  lua_xmove(L, L, 1);
  lua_gc(L, LUA_GCCOLLECT);
  EXPECT_EQ(take_stack(other), "'two' table");
  EXPECT_EQ(stack(), "thread 1");
}

int close_in_each_way(lua_State* L) {
  for (int index = 1; index <= 4; ++index) lua_toclose(L, index);
  lua_closeslot(L, 4);
  EXPECT_TRUE(lua_isnil(L, 4));
  lua_settop(L, 2);
  lua_getglobal(L, "log");
  lua_pushinteger(L, 7);
  return 2;
}

TEST_F(Stack, ClosesMarkedSlots) {
  run(R"(log = ""
    function resource(name)
      return setmetatable({}, { __close = function(_, e) log = log .. name .. (e or "") end })
    end)");
  EXPECT_EQ(run(close_in_each_way,
                "local a, b = f(resource 'a', false, resource 'c', resource 'd') return a, b, log"),
            "'dc' 7 'dca'");
  EXPECT_EQ(run([](lua_State* L) { return lua_toclose(L, 1), lua_error(L); },
                "log = '' pcall(f, resource 'a', '!') return log"),
            "'a!'");
  EXPECT_EQ(run("f(1)"), "'variable '(C temporary)' got a non-closable value'");
}

}  // namespace
}  // namespace perilune::testing
