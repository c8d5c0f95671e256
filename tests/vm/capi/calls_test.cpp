#include <string_view>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using Calls = StateFixture;

TEST_F(Calls, AdjustResults) {
  for (const char* function : {"function(...) return ... end", "assert"}) {
    const char* const expected[] = {"0 1 2", "0", "0 1", "0 1 2", "0 1 2 nil"};
    for (int wanted = LUA_MULTRET; wanted <= 3; ++wanted) {
      push(std::string("0, ") + function + ", 1, 2");
      lua_call(L, 2, wanted);
      EXPECT_EQ(stack(), expected[wanted + 1]);
    }
  }
  push("table.unpack, {}, 1, 5000");
  lua_call(L, 3, LUA_MULTRET);
  EXPECT_EQ(lua_gettop(L), 5000);
  EXPECT_TRUE(lua_isnil(L, 5000));
}

TEST_F(Calls, ProtectedCallLeavesOnlyTheError) {
  push("'below', error, {}");
  EXPECT_EQ(lua_pcall(L, 1, 3, 0), LUA_ERRRUN);
  EXPECT_EQ(stack(), "'below' table");
  push("nil");
  EXPECT_EQ(lua_pcall(L, 0, 0, 0), LUA_ERRRUN);
  EXPECT_EQ(stack(), "'attempt to call a nil value'");
  push("string.upper, error, 'quiet'");
  EXPECT_EQ(lua_pcall(L, 1, 0, -3), LUA_ERRRUN);
  EXPECT_EQ(stack(), "function 'QUIET'");
  push("error, error, 'again'");
  EXPECT_NE(lua_pcall(L, 1, 0, 1), LUA_OK);
  EXPECT_EQ(lua_gettop(L), 2);
}

TEST_F(Calls, EndlessRecursionThroughCIsAnError) {
  const auto call_argument = [](lua_State* L) {
    lua_pushvalue(L, 1);
    lua_call(L, 1, 0);
    return 0;
  };
  EXPECT_EQ(run(call_argument, "return select(2, pcall(f, f)):match('C stack overflow')"),
            "'C stack overflow'");
  EXPECT_EQ(run("local n = 0 f(function(g) n = n + 1 if n < 80 then f(g) end end) return n"), "80");
}

TEST_F(Calls, WorkOnAThreadThatIsNotRunning) {
  // Event loops call back on a thread of their own, while another one is the running coroutine.
  const auto call_on_new_thread = [](lua_State* L) {
    lua_State* thread = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, thread, 1);
    lua_pushinteger(L, lua_pcall(thread, 0, 1, 0));
    lua_xmove(thread, L, 1);
    return 2;
  };
  EXPECT_EQ(run(call_on_new_thread, "return f(function() return select(2, f(error)) or 1 end)"),
            "0 1");
  EXPECT_EQ(run("return coroutine.wrap(f)(coroutine.yield)"),
            "2 'attempt to yield across a C-call boundary'");
  EXPECT_EQ(run("return f(coroutine.wrap(function() coroutine.yield(5) end))"), "0 5");
}

TEST_F(Calls, MainThreadIsCalledFromInsideACoroutine) {
  const auto call_on_main = [](lua_State* L) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State* main = lua_tothread(L, -1);
    lua_pop(L, 1);
    lua_xmove(L, main, 1);
    lua_pcall(main, 0, 1, 0);
    lua_xmove(main, L, 1);
    return 1;
  };
  EXPECT_EQ(run(call_on_main, R"(
    local function deep(n) return n == 0 and 0 or deep(n - 1) + 1 end
    local co = coroutine.wrap(function()
      coroutine.yield(f(function() return deep(300) end))
      return f(function() error("failed", 0) end)
    end)
    local kept = "kept"
    return co(), co(), kept)"),
            "300 'failed' 'kept'");
}

const char* read_one_byte(lua_State* L, void* data, size_t* size) {
  auto& rest = *static_cast<std::string_view*>(data);
  lua_gc(L, LUA_GCSTEP, 0);
  if (rest.empty()) return nullptr;
  *size = 1;
  rest.remove_prefix(1);
  return rest.data() - 1;
}

int append_bytes(lua_State*, const void* bytes, size_t size, void* data) {
  static_cast<std::string*>(data)->append(static_cast<const char*>(bytes), size);
  return 0;
}

TEST_F(Calls, LoadAndDumpWorkInPieces) {
  std::string_view rest = "local name = 'text' return name .. 1.5, type(...)";
  ASSERT_EQ(lua_load(L, read_one_byte, &rest, nullptr, nullptr), LUA_OK);
  std::string full;
  std::string stripped;
  EXPECT_EQ(lua_dump(L, append_bytes, &full, 0), 0);
  EXPECT_EQ(lua_dump(L, append_bytes, &stripped, 1), 0);
  EXPECT_LT(stripped.size(), full.size());
  EXPECT_EQ(lua_dump(L, [](lua_State*, const void*, size_t, void*) { return 7; }, nullptr, 0), 7);
  EXPECT_EQ(stack(), "function");

  rest = stripped;
  ASSERT_EQ(lua_load(L, read_one_byte, &rest, "=dumped", "b"), LUA_OK);
  lua_pushnil(L);
  lua_call(L, 1, 2);
  EXPECT_EQ(stack(), "'text1.5' 'nil'");

  lua_getglobal(L, "print");
  EXPECT_NE(lua_dump(L, append_bytes, &full, 0), 0);
}

TEST_F(Calls, LoadReportsErrors) {
  std::string_view rest = "return +";
  EXPECT_EQ(lua_load(L, read_one_byte, &rest, "@file.lua", "t"), LUA_ERRSYNTAX);
  const auto failing = [](lua_State* L, void*, size_t*) -> const char* {
    luaL_error(L, "reader failed");
    return nullptr;
  };
  EXPECT_EQ(lua_load(L, failing, nullptr, "", nullptr), LUA_ERRRUN);
  EXPECT_EQ(luaL_loadbufferx(L, "", 0, "", "b"), LUA_ERRSYNTAX);
  EXPECT_EQ(stack(),
            "'file.lua:1: unexpected symbol near '+'' 'reader failed' "
            "'attempt to load a text chunk (mode is 'b')'");
}

TEST_F(Calls, WarningsReachTheHost) {
  std::string log;
  lua_setwarnf(
      L,
      [](void* data, const char* piece, int more) {
        static_cast<std::string*>(data)->append(piece).append(more != 0 ? "" : "\n");
      },
      &log);
  lua_warning(L, "a", 1);
  lua_warning(L, "b", 0);
  run("warn('c', 'd') setmetatable({}, { __gc = function() error('e', 0) end }) collectgarbage()");
  lua_setwarnf(L, nullptr, nullptr);
  lua_warning(L, "dropped", 0);
  EXPECT_EQ(log, "ab\ncd\nerror in __gc (e)\n");
}

}  // namespace
}  // namespace perilune::testing
