#include "tests/vm/probes/profiled_state.h"

namespace perilune::probes {
namespace {

using Coroutines = ProfiledState;

TEST_P(Coroutines, AreNotChargedWhileSuspended) {
  const Profile profile = profile_of(R"(
    local function body() work(4) coroutine.yield() work(6) end
    local co = coroutine.create(body)
    coroutine.resume(co)
    work(200)
    coroutine.resume(co))");
  EXPECT_EQ(stacks_of(profile),
            (Stacks{{"<main>", 200 * kMs}, {"<main>;coroutine.resume;body", 10 * kMs}}));
  EXPECT_EQ(record_of(profile, "body").total_ns, 10 * kMs);
  EXPECT_EQ(record_of(profile, "body").calls, counted(1));
  if (!counts()) return;
  EXPECT_EQ(task_of(profile, "body"), (Task{"body (test:2)", 1, 2, 10 * kMs, 6 * kMs}));
}

TEST_P(Coroutines, SplitWorkWithTheMainThread) {
  const Profile profile = profile_of(R"(
    local function heavy() work(3) end
    local function light() work(1) end
    local function own() work(100) end
    local workers = {}
    for i = 1, 100 do
      workers[i] = coroutine.wrap(function()
        while true do heavy() coroutine.yield() light() coroutine.yield() end
      end)
    end
    for _ = 1, 2 do for i = 1, 100 do workers[i]() end end
    own())");
  EXPECT_EQ(record_of(profile, "heavy").self_ns, 300 * kMs);
  EXPECT_EQ(record_of(profile, "light").self_ns, 100 * kMs);
  EXPECT_EQ(record_of(profile, "own").self_ns, 100 * kMs);
  EXPECT_EQ(record_of(profile, "coroutine.yield").total_ns, 0);
  EXPECT_EQ(task_of(profile, "<anonymous>").count, counted(100));
}

TEST_P(Coroutines, StandUnderEachResumerInTurn) {
  const Profile profile = profile_of(R"(
    local function inner() while true do work(coroutine.yield()) end end
    local function body() inner() end
    local co = coroutine.create(body)
    coroutine.resume(co)
    local function a() coroutine.resume(co, 1) end
    local function b() coroutine.resume(co, 2) end
    for _ = 1, 3 do a() b() end)");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;a;coroutine.resume;body;inner", 3 * kMs},
                                        {"<main>;b;coroutine.resume;body;inner", 6 * kMs}}));
}

TEST_P(Coroutines, MadeBeforeTheStartOrFromCAreCounted) {
  run(R"(
    local function step() work(1) end
    function body() while true do coroutine.yield() step() end end
    early = coroutine.create(body)
    coroutine.resume(early))");
  start();
  run("coroutine.resume(early)");
  lua_State* thread = lua_newthread(L);
  lua_getglobal(thread, "body");
  int results = 0;
  for (int i = 0; i < 3; ++i) ASSERT_EQ(lua_resume(thread, L, 0, &results), LUA_YIELD);
  const Profile profile = snapshot();
  EXPECT_EQ(stacks_of(profile),
            (Stacks{{"<main>;coroutine.resume;body;step", kMs}, {"body;step", 2 * kMs}}));
  EXPECT_EQ(record_of(profile, "step").calls, counted(3));
  EXPECT_EQ(task_of(profile, "body").resumes, counted(4));
}

TEST_P(Coroutines, MayStartTheProfileFromDeepInside) {
  run(R"(
    local function third() profiler.start { mode = mode } work(1) end
    local function second() third() work(2) end
    local function first() second() end
    local function after() work(3) end
    coroutine.resume(coroutine.create(first))
    after()
    profiler.stop())");
  const Profile profile = snapshot();
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;coroutine.resume;first;second;third", kMs},
                                        {"<main>;coroutine.resume;first;second", 2 * kMs},
                                        {"<main>;after", 3 * kMs}}));
  EXPECT_EQ(count_of(profile, EventKind::FunctionEnter), counted(1));
  EXPECT_EQ(std::ranges::count(profile.events, EventKind::FunctionEnter, &Event::kind),
            std::ranges::count(profile.events, EventKind::FunctionExit, &Event::kind));
}

TEST_P(Coroutines, ThatFailOrAreClosedLeaveNoFrames) {
  const Profile profile = profile_of(R"(
    local function fail() work(1) error("x") end
    local function cleanup() work(2) end
    local function wait()
      local _ <close> = setmetatable({}, { __close = cleanup })
      coroutine.yield()
    end
    coroutine.resume(coroutine.create(fail))
    local co = coroutine.create(wait)
    coroutine.resume(co)
    coroutine.close(co)
    work(4))");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;coroutine.resume;fail", kMs},
                                        {"<main>;coroutine.close;cleanup", 2 * kMs},
                                        {"<main>", 4 * kMs}}));
}

TEST_P(Coroutines, MayCallBackIntoTheMainThread) {
  lua_pushlightuserdata(L, L);
  lua_pushcclosure(
      L,
      [](lua_State* coroutine) {
        auto* main = static_cast<lua_State*>(lua_touserdata(coroutine, lua_upvalueindex(1)));
        lua_xmove(coroutine, main, 1);
        lua_call(main, 0, 0);
        return 0;
      },
      1);
  lua_setglobal(L, "on_main");
  const Profile profile = profile_of(R"(
    local function callback() work(1) end
    local function body() on_main(callback) work(2) end
    coroutine.resume(coroutine.create(body)))");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;coroutine.resume;body;on_main;callback", kMs},
                                        {"<main>;coroutine.resume;body", 2 * kMs}}));
}

TEST_P(Coroutines, AreGroupedByTheNameGivenAtAnyTime) {
  const Profile profile = profile_of(R"(
    for i = 1, 3 do
      coroutine.wrap(function()
        work(i)
        profiler.task_name(coroutine.running(), "worker")
      end)()
    end)");
  if (!counts()) return;
  EXPECT_EQ(task_of(profile, "worker"), (Task{"worker", 3, 3, 6 * kMs, 3 * kMs}));
  EXPECT_EQ(task_of(profile, "<anonymous>").count, 0);
}

INSTANTIATE_TEST_SUITE_P(Modes, Coroutines, kStackModes, name_of_mode);

}  // namespace
}  // namespace perilune::probes
