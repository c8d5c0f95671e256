#include "include/perilune/perilune.h"
#include "tests/vm/probes/profiled_state.h"

namespace perilune::probes {
namespace {

using ZoneFrames = ProfiledState;

TEST_P(ZoneFrames, HoldTheirShare) {
  const Profile profile = profile_of(R"(
    local function step(ms) work(ms) return ms, nil end
    do local _ <close> = profiler.zone("physics") step(20) work(10) end
    assert(select("#", profiler.zone("drawing", step, 10)) == 2))");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;physics;step", 20 * kMs},
                                        {"<main>;physics", 10 * kMs},
                                        {"<main>;drawing;step", 10 * kMs}}));
  EXPECT_EQ(record_of(profile, "physics").calls, counted(1));
  EXPECT_EQ(std::ranges::count(profile.events, EventKind::ZoneExit, &Event::kind), 2);
}

TEST_P(ZoneFrames, AreClosedByErrors) {
  const Profile profile = profile_of(R"(
    local function fail() work(1) error("x") end
    local function scoped() local _ <close> = profiler.zone("a") fail() end
    pcall(scoped)
    pcall(profiler.zone, "b", fail)
    work(1))");
  EXPECT_EQ(
      stacks_of(profile),
      (Stacks{{"<main>;pcall;scoped;a;fail", kMs}, {"<main>;pcall;b;fail", kMs}, {"<main>", kMs}}));
}

TEST_P(ZoneFrames, StayWithTheirCoroutineAcrossYields) {
  const Profile profile = profile_of(R"(
    local function task() work(1) coroutine.yield() work(2) end
    local function body() profiler.zone("z", task) work(4) end
    local co = coroutine.create(body)
    coroutine.resume(co)
    work(8)
    coroutine.resume(co))");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;coroutine.resume;body;z;task", 3 * kMs},
                                        {"<main>;coroutine.resume;body", 4 * kMs},
                                        {"<main>", 8 * kMs}}));
}

TEST_P(ZoneFrames, ThatAreNeverClosedAreBounded) {
  const Profile profile = profile_of("for _ = 1, 1000000 do profiler.zone('open') end work(1)");
  EXPECT_LT(profile.tree.nodes.size(), 1000);
  EXPECT_TRUE(has_note(profile, "never closed"));
}

TEST_P(ZoneFrames, AllocateNothingThatShows) {
  const Profile profile = profile_of(R"(
    local function f() for _ = 1, 1000 do local _ <close> = profiler.zone("z") end end
    f())");
  EXPECT_EQ(allocations_of(profile, "f").count, 0);
}

TEST_P(ZoneFrames, OfAHostHoldItsTimeAndItsCalls) {
  start();
  {
    const ScopedZone zone(L, "request");
    clock.advance(state.profiler(), 2 * kMs);
    run("work(3)");
  }
  run("work(1)");
  EXPECT_EQ(stacks_of(snapshot()),
            (Stacks{{"request", 2 * kMs}, {"request;<main>", 3 * kMs}, {"<main>", kMs}}));
}

INSTANTIATE_TEST_SUITE_P(Modes, ZoneFrames, kStackModes, name_of_mode);

}  // namespace
}  // namespace perilune::probes
