#include <csetjmp>
#include <thread>
#include <vector>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using States = StateFixture;

constexpr char kChurn[] = R"(
  kept = kept or {}
  local next_value = coroutine.wrap(function() for i = 1, 3000 do coroutine.yield(i) end end)
  for i = 1, 3000 do
    kept[i % 500] = { name = "item" .. next_value(), failed = pcall(error, i) }
  end
  rounds = (rounds or 0) + 1
  return rounds, kept[0].name)";

TEST_F(States, IdentifyTheirVersion) {
  EXPECT_EQ(lua_version(L), 504);
  EXPECT_NE(std::string(lua_ident).find("5.4"), std::string::npos);
  EXPECT_EQ(lua_setcstacklimit(L, 1000), 200);
}

TEST_F(States, ShareNothing) {
  std::vector<lua_State*> states(100);
  for (lua_State*& state : states) luaL_openlibs(state = luaL_newstate());
  push_results(states[0], "string.len = nil debug.setmetatable(1, {}) name = 1");
  for (size_t i = 1; i < states.size(); ++i) {
    push_results(states[i], "return ('a'):len(), getmetatable(1), name");
    EXPECT_EQ(take_stack(states[i]), "1 nil nil");
  }
  for (lua_State* state : states) lua_close(state);
}

TEST_F(States, RunOnManyThreadsAtOnce) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      lua_State* L = luaL_newstate();
      luaL_openlibs(L);
      push_results(L, kChurn);
      EXPECT_EQ(take_stack(L), "1 'item3000'");
      lua_close(L);
    });
  }
}

TEST_F(States, OutliveTheThreadsThatUsedThem) {
  lua_State* moving = nullptr;
  std::thread([&] { luaL_openlibs(moving = luaL_newstate()); }).join();
  for (int round = 1; round <= 4; ++round) {
    std::thread([&] { push_results(moving, kChurn); }).join();
    EXPECT_EQ(take_stack(moving), std::to_string(round) + " 'item3000'");
  }
  lua_close(moving);
}

TEST_F(States, OpenEachLibraryAlone) {
  for (const auto& [open, field] : {std::pair{&luaopen_base, "pcall"},
                                    {luaopen_coroutine, "wrap"},
                                    {luaopen_debug, "getinfo"},
                                    {luaopen_io, "open"},
                                    {luaopen_math, "floor"},
                                    {luaopen_os, "time"},
                                    {luaopen_package, "searchpath"},
                                    {luaopen_string, "rep"},
                                    {luaopen_table, "sort"},
                                    {luaopen_utf8, "char"}}) {
    lua_State* bare = luaL_newstate();
    luaL_requiref(bare, "library", open, 0);
    EXPECT_EQ(lua_getfield(bare, 1, field), LUA_TFUNCTION) << field;
    EXPECT_EQ(lua_getglobal(bare, "string"), LUA_TNIL);
    lua_close(bare);
  }
}

TEST_F(States, ControlTheCollector) {
  EXPECT_EQ(lua_gc(L, LUA_GCGEN, 0, 0), LUA_GCINC);
  EXPECT_EQ(lua_gc(L, LUA_GCINC, 160, 400, 0), LUA_GCGEN);
  EXPECT_EQ(lua_gc(L, LUA_GCSETPAUSE, 200), 160);
  EXPECT_EQ(lua_gc(L, LUA_GCSETSTEPMUL, 100), 400);
  lua_gc(L, LUA_GCSTOP);
  EXPECT_FALSE(lua_gc(L, LUA_GCISRUNNING));

  const auto bytes = [&] { return lua_gc(L, LUA_GCCOUNT) * 1024 + lua_gc(L, LUA_GCCOUNTB); };
  const int before = bytes();
  lua_newuserdatauv(L, 1000000, 0);
  EXPECT_NEAR(bytes() - before, 1000000, 256);
  lua_pop(L, 1);
  EXPECT_TRUE(lua_gc(L, LUA_GCSTEP, 1000000));
  lua_gc(L, LUA_GCCOLLECT);
  EXPECT_LE(bytes(), before);

  lua_gc(L, LUA_GCRESTART);
  EXPECT_TRUE(lua_gc(L, LUA_GCISRUNNING));
  EXPECT_EQ(lua_gc(L, 99), -1);
}

TEST_F(States, CollectWhenOnlyMessagesOrNamesAreGarbage) {
  const auto collects = [this](const auto& make_garbage) {
    lua_gc(L, LUA_GCCOLLECT);
    run("collected = false setmetatable({}, { __gc = function() collected = true end })");
    push("function(argument) return argument.field end");
    for (int turn = 0; turn < 100'000; ++turn) {
      make_garbage();
      lua_settop(L, 1);
      lua_getglobal(L, "collected");
      if (lua_toboolean(L, -1) != 0) return true;
    }
    return false;
  };
  const std::string name(100, 'n');
  EXPECT_TRUE(collects([&] { lua_getglobal(L, name.c_str()); }));
  lua_settop(L, 0);
  EXPECT_TRUE(collects([&] {
    lua_pushvalue(L, 1);
    lua_pcall(L, 0, 0, 0);
  }));
}

TEST_F(States, CloseRunsClosersThenFinalizers) {
  std::string log;
  lua_State* closing = luaL_newstate();
  luaL_openlibs(closing);
  lua_setwarnf(
      closing, [](void* data, const char* text, int) { *static_cast<std::string*>(data) += text; },
      &log);
  push_results(closing, R"(
    first = setmetatable({}, { __gc = function() warn("first ") end })
    second = setmetatable({}, { __gc = function() warn("second ") end })
    return setmetatable({}, { __close = function() warn("slot ") end }))");
  lua_toclose(closing, 1);
  lua_close(lua_newthread(closing));
  EXPECT_EQ(log, "slot second first ");
}

TEST_F(States, PanicFunctionMayJumpOut) {
  static std::jmp_buf recovery;
  EXPECT_NE(lua_atpanic(L, [](lua_State*) -> int { std::longjmp(recovery, 1); }), nullptr);
  if (setjmp(recovery) == 0) {
    luaL_loadstring(L, "error('unprotected', 0)");
    lua_call(L, 0, 0);
    FAIL();
  }
  EXPECT_STREQ(lua_tostring(L, -1), "unprotected");
}

TEST_F(States, DefaultPanicNamesTheError) {
  EXPECT_DEATH(luaL_error(L, "reason"), "unprotected error in call to Lua API \\(reason\\)");
}

}  // namespace
}  // namespace perilune::testing
