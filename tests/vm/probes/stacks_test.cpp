#include "tests/vm/probes/profiled_state.h"

namespace perilune::probes {
namespace {

using CallStacks = ProfiledState;

// Under sanitizers the largest cases would take minutes.
#ifdef PERILUNE_SYSTEM_ALLOCATOR
constexpr std::uint64_t kTailCalls = 100'000;
#else
constexpr std::uint64_t kTailCalls = 10'000'000;
#endif

TEST_P(CallStacks, CountEveryCallOfFib) {
  const Profile profile = profile_of(R"(
    local function fib(n)
      if n == 13 then work(0.25) end
      if n < 2 then return n end
      return fib(n - 1) + fib(n - 2)
    end
    fib(25))",
                                     {.max_events = 100});
  EXPECT_EQ(record_of(profile, "fib").calls, counted(242'785));
  EXPECT_EQ(count_of(profile, EventKind::ClosureApplied), counted(242'785));
  EXPECT_EQ(record_of(profile, "fib").total_ns, profile.wall_time_ns);
}

TEST_P(CallStacks, StayFlatThroughTailCalls) {
  const Profile profile = profile_of(R"(
    local pong
    local function ping(n) if n == 0 then work(1) return end return pong(n - 1) end
    function pong(n) return ping(n - 1) end
    ping()" + std::to_string(kTailCalls) +
                                         ")",
                                     {.max_events = 100});
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;ping", kMs}}));
  EXPECT_LT(profile.tree.nodes.size(), 10);
  EXPECT_EQ(record_of(profile, "ping").calls, counted((kTailCalls / 2) + 1));
  EXPECT_EQ(record_of(profile, "pong").calls, counted(kTailCalls / 2));
  EXPECT_EQ(count_of(profile, EventKind::TailCall), counted(kTailCalls));
}

TEST_P(CallStacks, KeepATailCalledCFunctionUnderItsCaller) {
  EXPECT_EQ(stacks_of(profile_of("local function f() return read(2) end f()")),
            (Stacks{{"<main>;f;read", 2 * kMs}}));
}

TEST_P(CallStacks, RecoverFromErrors) {
  const Profile profile = profile_of(R"(
    local function down(n) if n == 1 then error("deep") end down(n - 1) end
    local function g() work(5) end
    for _ = 1, 2000 do pcall(down, 10) end
    g())");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"<main>;g", 5 * kMs}}));
  EXPECT_EQ(count_of(profile, EventKind::RuntimeError), counted(2000));
  EXPECT_EQ(record_of(profile, "down").calls, counted(20'000));
}

TEST_P(CallStacks, ChargeTimeBeforeAnErrorToTheFrameThatFailed) {
  EXPECT_EQ(stacks_of(profile_of("local function f() work(2) local _ = nil + 1 end pcall(f)")),
            (Stacks{{"<main>;pcall;f", 2 * kMs}}));
}

TEST_P(CallStacks, AreRootedHoweverDeep) {
  const Profile profile = profile_of(R"(
    local function direct(n) if n % 10000 == 0 then work(1) end if n > 1 then direct(n - 1) end end
    local odd
    local function even(n) if n % 10000 == 0 then work(1) end odd(n - 1) end
    function odd(n) if n > 1 then even(n - 1) end end
    direct(100000)
    even(100000))",
                                     {.max_events = 100});
  for (const auto& [stack, time] : stacks_of(profile)) {
    EXPECT_TRUE(stack.starts_with("<main>;"));
    EXPECT_LT(std::ranges::count(stack, ';'), 1000);
  }
  EXPECT_EQ(record_of(profile, "direct").total_ns, 10 * kMs);
  EXPECT_EQ(record_of(profile, "even").total_ns, 10 * kMs);
  EXPECT_EQ(record_of(profile, "<main>").total_ns, profile.wall_time_ns);
}

TEST_P(CallStacks, GiveEachKindOfPhaseItsShare) {
  const Profile profile = profile_of(R"(
    local function tiny() work(0.001) end
    local function calls() for _ = 1, 19000 do tiny() end end
    local function loop() for _ = 1, 40 do work(1) end end
    local function sort() table.sort({ 2, 1 }, function(a, b) work(41) return a < b end) end
    calls() loop() sort())",
                                     {.max_events = 100});
  EXPECT_EQ(record_of(profile, "calls").total_ns, 19 * kMs);
  EXPECT_EQ(record_of(profile, "loop").total_ns, 40 * kMs);
  EXPECT_EQ(record_of(profile, "table.sort").total_ns, profile.wall_time_ns - (59 * kMs));
}

TEST_P(CallStacks, GiveABlockedCallWallTimeButNoCpuTime) {
  const Profile profile = profile_of("work(5)\nread(300)\nwork(5)");
  EXPECT_EQ(record_of(profile, "read").self_ns, 300 * kMs);
  EXPECT_EQ(record_of(profile, "read").cpu_self_ns, 0);
  EXPECT_EQ(record_of(profile, "<main>").cpu_self_ns, 10 * kMs);
  ASSERT_EQ(profile.lines.size(), 3);
  EXPECT_EQ(profile.lines[1].where.line, 2);
  EXPECT_EQ(profile.lines[1].self_ns, 300 * kMs);
}

TEST_P(CallStacks, AddUpAtAnyTickRate) {
  for (const Nanoseconds hz : {1, 7, 999, 20'000}) {
    clock.period = 1000 * kMs / hz;
    const Profile profile = profile_of("local function spin() work(2000) end spin()");
    EXPECT_EQ(record_of(profile, "spin").total_ns, 2000 * kMs) << hz;
    EXPECT_TRUE(state.session().stop(Owner::Script).ok());
  }
}

TEST_P(CallStacks, SayWhenARunWasTooShortToSample) {
  run("profiler.start { mode = mode } work(0.05) profiler.stop() folded = profiler.folded()");
  EXPECT_EQ(has_note(snapshot(), "too short to sample"), GetParam() != Mode::Trace);
  run(R"(assert(folded:match "^<main> [^\n]* 50000\n$", folded))");
}

TEST_P(CallStacks, ShowMetamethodsIteratorsAndFinalizers) {
  const Profile profile = profile_of(R"(
    local function index() work(1) end
    local function step(_, i) if i == 0 then work(2) return 1 end end
    local function finalize() work(3) end
    local _ = setmetatable({}, { __index = index }).missing
    for _ in step, nil, 0 do end
    setmetatable({}, { __gc = finalize })
    collectgarbage())");
  EXPECT_EQ(record_of(profile, "index").total_ns, kMs);
  EXPECT_EQ(record_of(profile, "step").calls, counted(2));
  EXPECT_EQ(stacks_of(profile)["<main>;step"], 2 * kMs);
  EXPECT_EQ(record_of(profile, "finalize").total_ns, 3 * kMs);
  EXPECT_EQ(record_of(profile, "finalize").calls, counted(1));
}

TEST_P(CallStacks, LeaveOutTheHostsOwnTime) {
  start();
  run("work(1)");
  clock.advance(state.profiler(), 9 * kMs);
  run("work(1)");
  EXPECT_EQ(snapshot().outside_ns, 9 * kMs);
  EXPECT_EQ(stacks_of(snapshot()), (Stacks{{"<main>", 2 * kMs}}));
}

INSTANTIATE_TEST_SUITE_P(Modes, CallStacks, kStackModes, name_of_mode);

}  // namespace
}  // namespace perilune::probes
