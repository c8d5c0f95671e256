#include <sys/time.h>

#include <atomic>
#include <csignal>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using Debug = StateFixture;

int describe_level(lua_State* L) {
  lua_Debug info;
  if (lua_getstack(L, static_cast<int>(lua_tointeger(L, 1)), &info) == 0) return 0;
  lua_getinfo(L, "nSlut", &info);
  lua_pushfstring(L, "%s %s:%d (%d-%d) %s %s ups=%d params=%d vararg=%d tail=%d", info.what,
                  info.short_src, info.currentline, info.linedefined, info.lastlinedefined,
                  info.namewhat, info.name, info.nups, info.nparams, info.isvararg,
                  info.istailcall != 0);
  return 1;
}

TEST_F(Debug, DescribesEachLevel) {
  run(describe_level,
      "function named(level, unused)\n return (f(level))\nend "
      "function tail(level) return named(level) end");
  EXPECT_EQ(run("return (named(0))"), "'C [C]:-1 (-1--1) global f ups=0 params=0 vararg=1 tail=0'");
  EXPECT_EQ(run("return (named(1))"),
            "'Lua test:2 (1-3) global named ups=1 params=2 vararg=0 tail=0'");
  EXPECT_EQ(run("return (tail(1))"), "'Lua test:2 (1-3)  (null) ups=1 params=2 vararg=0 tail=1'");
  EXPECT_EQ(run("return (named(2))"), "'main test:1 (0-0)  (null) ups=1 params=0 vararg=1 tail=0'");
  EXPECT_EQ(run("return named(3), (named(-1))"), "nil nil");
}

TEST_F(Debug, ARecordFromOneThreadWorksWithAnother) {
  lua_State* thread = lua_newthread(L);
  luaL_loadstring(thread, "local kept = 7; coroutine.yield()");
  int results = 0;
  ASSERT_EQ(lua_resume(thread, L, 0, &results), LUA_YIELD);
  lua_Debug info;
  ASSERT_TRUE(lua_getstack(thread, 1, &info));
  lua_getinfo(L, "f", &info);
  EXPECT_STREQ(lua_getlocal(L, &info, 1), "kept");
  EXPECT_EQ(stack(), "thread function 7");
}

TEST_F(Debug, DescribesAFunctionValue) {
  push("function()\n local a\n\n return a\nend");
  lua_Debug info;
  EXPECT_TRUE(lua_getinfo(L, ">SfL", &info));
  EXPECT_STREQ(info.source, "=test");
  EXPECT_EQ(info.srclen, 5U);
  for (const int line : {2, 3, 4}) lua_rawgeti(L, 2, line);
  lua_pushvalue(L, 1);
  EXPECT_FALSE(lua_getinfo(L, ">X", &info));
  EXPECT_EQ(stack(), "function table true nil true");
}

int double_first_local(lua_State* L) {
  lua_Debug caller;
  lua_getstack(L, 1, &caller);
  lua_pushstring(L, lua_getlocal(L, &caller, 1));
  lua_pushinteger(L, lua_tointeger(L, 1) * 2);
  lua_pushstring(L, lua_setlocal(L, &caller, 1));
  lua_pushstring(L, lua_getlocal(L, &caller, 50));
  lua_pushstring(L, lua_setlocal(L, &caller, 50));
  return lua_gettop(L);
}

TEST_F(Debug, ReadsAndWritesLocals) {
  EXPECT_EQ(run(double_first_local, "local x = 4 return f()"), "4 'x' 'x' nil nil");
  EXPECT_EQ(run("local x = 4 f() return x"), "8");
  push("function(first) local second end");
  EXPECT_STREQ(lua_getlocal(L, nullptr, 1), "first");
  EXPECT_EQ(lua_getlocal(L, nullptr, 2), nullptr);
  EXPECT_EQ(stack(), "function");
}

TEST_F(Debug, ReadsWritesAndJoinsUpvalues) {
  push_results(L, "local a, b = 1, 2 return function() return a end, function() return b, a end");
  EXPECT_EQ(lua_upvalueid(L, 1, 1), lua_upvalueid(L, 2, 2));
  EXPECT_NE(lua_upvalueid(L, 1, 1), lua_upvalueid(L, 2, 1));
  EXPECT_EQ(lua_upvalueid(L, 1, 2), nullptr);
  lua_upvaluejoin(L, 1, 1, 2, 1);
  lua_pushinteger(L, 9);
  EXPECT_EQ(lua_setupvalue(L, 2, 3), nullptr);
  EXPECT_STREQ(lua_setupvalue(L, 2, 1), "b");
  EXPECT_STREQ(lua_getupvalue(L, 1, 1), "a");
  EXPECT_EQ(lua_getupvalue(L, 1, 0), nullptr);
  lua_pushcclosure(L, describe_level, 1);
  EXPECT_STREQ(lua_getupvalue(L, 3, 1), "");
  EXPECT_NE(lua_upvalueid(L, 3, 1), nullptr);
  EXPECT_EQ(stack(), "function function function 9");
}

void log_event(lua_State* L, lua_Debug* event) {
  auto& log = **static_cast<std::string**>(lua_getextraspace(L));
  log += event->event == LUA_HOOKLINE ? static_cast<char>('0' + event->currentline)
                                      : "crlnt"[event->event];
  // A hook has its own free slots, and what it runs fires no hook.
  for (int i = 1; i < LUA_MINSTACK; ++i) lua_pushnil(L);
  luaL_loadstring(L, "local a = 1");
  lua_call(L, 0, 0);
}

TEST_F(Debug, HooksSeeEventsAndAreInherited) {
  std::string log;
  *static_cast<std::string**>(lua_getextraspace(L)) = &log;
  constexpr int kMask = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE;
  lua_sethook(L, log_event, kMask, 5);
  EXPECT_EQ(run("local function g() return 1, 2 end\ntype(1)\nreturn g()"), "1 2");
  EXPECT_EQ(log, "c12cr3t1r");

  lua_State* thread = lua_newthread(L);
  EXPECT_EQ(lua_gethook(thread), log_event);
  EXPECT_EQ(lua_gethookmask(thread), kMask);
  EXPECT_EQ(lua_gethookcount(thread), 5);
  lua_sethook(L, log_event, 0, 0);
  EXPECT_EQ(lua_gethook(L), nullptr);
  EXPECT_EQ(lua_gethookmask(L), 0);
}

TEST_F(Debug, HookSetInASignalHandlerStopsALoop) {
  static std::atomic<lua_State*> interrupted;
  interrupted = L;
  const auto previous = std::signal(SIGALRM, [](int) {
    const auto stop = [](lua_State* L, lua_Debug*) {
      lua_sethook(L, nullptr, 0, 0);
      lua_pushstring(L, "stopped");
      lua_error(L);
    };
    lua_sethook(interrupted, stop, LUA_MASKCOUNT, 1);
  });
  for (const char* loop : {"while true do end", "for i = 1, math.huge do end", "::a:: goto a",
                           "local function g() return g() end g()", "repeat until type(1) == 1"}) {
    const itimerval soon{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 2000}};
    setitimer(ITIMER_REAL, &soon, nullptr);
    EXPECT_EQ(run(loop), "'stopped'");
  }
  std::signal(SIGALRM, previous);
}

}  // namespace
}  // namespace perilune::testing
