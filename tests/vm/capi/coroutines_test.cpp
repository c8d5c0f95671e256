#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

class Coroutines : public StateFixture {
 protected:
  Coroutines() { luaL_ref(L, LUA_REGISTRYINDEX); }

  void start(const std::string& source) {
    ASSERT_EQ(luaL_loadbuffer(thread, source.data(), source.size(), "=test"), LUA_OK);
  }

  // Resumes with the given values, and describes the outcome.
  std::string resume(const std::string& values = "") {
    push(values);
    const int count = lua_gettop(L);
    lua_xmove(L, thread, count);
    int results = 0;
    const int status = lua_resume(thread, L, count, &results);
    lua_xmove(thread, L, status <= LUA_YIELD ? results : 1);
    return (status == LUA_OK ? "return " : status == LUA_YIELD ? "yield " : "error ") + stack();
  }

  lua_State* const thread = lua_newthread(L);
};

// Returns the whole stack, then the status and the context.
int report_continuation(lua_State* L, int status, lua_KContext context) {
  lua_pushinteger(L, status);
  lua_pushinteger(L, context);
  return lua_gettop(L);
}

int call_arguments(lua_State* L) {
  lua_callk(L, lua_gettop(L) - 2, 2, 8, report_continuation);
  return report_continuation(L, LUA_OK, 0);
}

// f(handler or nil, function, ...)
int pcall_arguments(lua_State* L) {
  const int handler = lua_isnil(L, 1) ? 0 : 1;
  return report_continuation(
      L, lua_pcallk(L, lua_gettop(L) - 2, LUA_MULTRET, handler, 9, report_continuation), 0);
}

TEST_F(Coroutines, ResumeAndYieldPassValues) {
  EXPECT_TRUE(lua_pushthread(L));
  EXPECT_FALSE(lua_pushthread(thread));
  EXPECT_EQ(lua_tothread(thread, 1), thread);
  EXPECT_FALSE(lua_isyieldable(L));
  lua_pop(L, 1);
  lua_pop(thread, 1);

  start("local a, b = coroutine.yield(...) return b, a");
  EXPECT_EQ(resume("1, 2"), "yield 1 2");
  EXPECT_EQ(lua_status(thread), LUA_YIELD);
  EXPECT_EQ(resume("3, 4"), "return 4 3");
  EXPECT_EQ(lua_status(thread), LUA_OK);
  EXPECT_EQ(resume(), "error 'cannot resume dead coroutine'");

  start("return 'a finished thread can be used again'");
  EXPECT_EQ(resume(), "return 'a finished thread can be used again'");
}

TEST_F(Coroutines, YieldWithoutAContinuationReturnsToTheCaller) {
  define_f([](lua_State* L) { return lua_yield(L, 1); });
  start("return 0, f('hidden', 'shown')");
  EXPECT_EQ(resume(), "yield 'shown'");
  EXPECT_EQ(resume("1, 2"), "return 0 1 2");
}

TEST_F(Coroutines, YieldContinuesWithTheRestOfItsStack) {
  lua_pushcfunction(thread, [](lua_State* L) { return lua_yieldk(L, 1, 7, report_continuation); });
  EXPECT_EQ(resume("'kept', 'yielded'"), "yield 'yielded'");
  lua_gc(L, LUA_GCCOLLECT);
  EXPECT_EQ(resume("'new'"), "return 'kept' 'new' 1 7");
}

int count_down(lua_State* L, int, lua_KContext left) {
  if (left == 0) return 0;
  lua_pushinteger(L, left);
  return lua_yieldk(L, 1, left - 1, count_down);
}

TEST_F(Coroutines, ContinuationMayYieldAgain) {
  EXPECT_EQ(run([](lua_State* L) { return count_down(L, LUA_OK, 1000); },
                "local sum = 0 for n in coroutine.wrap(f) do sum = sum + n end return sum"),
            "500500");
}

TEST_F(Coroutines, CallContinuesOnlyAfterAYield) {
  define_f(call_arguments);
  start("return f('kept', math.abs, -1)");
  EXPECT_EQ(resume(), "return 'kept' 1 nil 0 0");
  start("return f('outer', f, 'inner', function() return coroutine.yield('y') end)");
  EXPECT_EQ(resume(), "yield 'y'");
  EXPECT_EQ(resume("1, 2, 3"), "return 'outer' 'inner' 1 1 8");
}

TEST_F(Coroutines, ProtectedCallContinuesWithTheStatus) {
  define_f(pcall_arguments);
  start("return f(nil, coroutine.yield)");
  EXPECT_EQ(resume(), "yield ");
  EXPECT_EQ(resume("1, 2"), "return nil 1 2 1 9");

  start("return f(string.upper, function() error(coroutine.yield(), 0) end)");
  EXPECT_EQ(resume(), "yield ");
  EXPECT_EQ(resume("'late'"), "return function 'LATE' 2 9");

  start(R"(return f(nil, function()
    local _ <close> = setmetatable({}, { __close = function() coroutine.yield("closing") end })
    error("early", 0)
  end))");
  EXPECT_EQ(resume(), "yield 'closing'");
  EXPECT_EQ(resume(), "return nil 'early' 2 9");

  // Outside a coroutine it is a plain protected call.
  EXPECT_EQ(run("return f(nil, error, 'x')"), "nil 'x' 2 0");
}

TEST_F(Coroutines, CallWithoutAContinuationCannotYield) {
  define_f([](lua_State* L) { return lua_call(L, 0, 1), 1; });
  start("return f(coroutine.isyieldable), coroutine.isyieldable(), pcall(f, coroutine.yield)");
  EXPECT_EQ(resume(), "return false true false 'attempt to yield across a C-call boundary'");
}

TEST_F(Coroutines, SlotMarkedInCMayYieldAsItsFunctionReturns) {
  define_f([](lua_State* L) { return lua_toclose(L, 1), 2; });
  start("return f(setmetatable({}, { __close = function() coroutine.yield(0) end }), 1, 2)");
  EXPECT_EQ(resume(), "yield 0");
  EXPECT_EQ(resume(), "return 1 2");
}

TEST_F(Coroutines, FailedThreadKeepsItsStackUntilItIsClosed) {
  start(
      "local _ <close> = setmetatable({}, { __close = function(_, e) seen = e end })\n"
      "error('x')");
  int results = 0;
  EXPECT_EQ(lua_resume(thread, nullptr, 0, &results), LUA_ERRRUN);
  EXPECT_EQ(lua_status(thread), LUA_ERRRUN);
  luaL_traceback(L, thread, "why", 0);
  EXPECT_EQ(run("return seen"),
            "'why\nstack traceback:\n\t[C]: in function 'error'\n\ttest:2: in main chunk' nil");

  EXPECT_EQ(lua_closethread(thread, L), LUA_ERRRUN);
  EXPECT_EQ(take_stack(thread), "'test:2: x'");
  EXPECT_EQ(run("return seen"), "'test:2: x'");

  start("pcall(coroutine.yield)");
  EXPECT_EQ(resume(), "yield ");
  EXPECT_EQ(lua_resetthread(thread), LUA_OK);
  EXPECT_EQ(lua_gettop(thread), 0);
  start("return 1");
  EXPECT_EQ(resume(), "return 1");
}

TEST_F(Coroutines, CountAndLineHooksMayYield) {
  // This is how hosts preempt scripts.
  for (const int mask : {LUA_MASKCOUNT, LUA_MASKLINE}) {
    lua_sethook(thread, [](lua_State* L, lua_Debug*) { lua_yield(L, 0); }, mask, 1);
    start(R"(local function pass(...) return ... end
      local sum = 0
      for _, n in ipairs { pass(1, 2, 3) } do
        sum = sum + select("#", pass(n, pass(n, n))) + n
      end
      return pass(sum, pass("a" .. sum, nil)))");
    int yields = 0;
    std::string outcome;
    while ((outcome = resume()) == "yield " && yields < 1000) ++yields;
    EXPECT_EQ(outcome, "return 15 'a15' nil");
    EXPECT_GT(yields, 10);
  }
}

TEST_F(Coroutines, ThreadsStartWithTheMainThreadsExtraSpace) {
  *static_cast<void**>(lua_getextraspace(L)) = this;
  *static_cast<void**>(lua_getextraspace(thread)) = nullptr;
  EXPECT_EQ(*static_cast<void**>(lua_getextraspace(lua_newthread(thread))), this);
  EXPECT_EQ(run("return 1"), "1");
}

}  // namespace
}  // namespace perilune::testing
