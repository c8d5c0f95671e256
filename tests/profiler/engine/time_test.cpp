// Where time goes, in every mode that has it.
#include <thread>

#include "tests/profiler/engine/scripted_runtime.h"

namespace perilune::profiler {
namespace {

constexpr Nanoseconds kMs = kMillisecond;

class Time : public testing::TestWithParam<Mode> {
 protected:
  void begin(Config config = {}) {
    config.mode = GetParam();
    vm.start(config);
    vm.call("main");
  }
  Profile profile() {
    Profile result = vm.profiler.snapshot();
    EXPECT_TRUE(time_adds_up(result));
    return result;
  }

  ScriptedRuntime vm;
};

TEST_P(Time, GoesToStacksFunctionsAndLines) {
  begin();
  vm.work(2 * kMs);
  vm.call("f");
  vm.run("f", 3 * kMs);
  vm.work(kMs);
  const Profile open = profile();
  EXPECT_EQ(stacks_of(open), (Stacks{{"main", 2 * kMs}, {"main;f", kMs}, {"main;f;f", 3 * kMs}}));
  EXPECT_EQ(stacks_of(open, Weight::Cpu), stacks_of(open));
  EXPECT_EQ(record_of(open, "f").total_ns, 4 * kMs);
  EXPECT_EQ(record_of(open, "main").total_ns, 6 * kMs);
  EXPECT_EQ(record_of(open, "main").self_ns, 2 * kMs);
  EXPECT_EQ(record_of(open, "f").calls, GetParam() == Mode::Sample ? 0 : 2);
  ASSERT_EQ(open.lines.size(), 2);
  EXPECT_EQ(open.lines[1].self_ns, 4 * kMs);
  EXPECT_EQ(open.samples, 6);
}

TEST_P(Time, OutsideTheRuntimeIsInNoStack) {
  begin();
  vm.work(kMs);
  vm.leave();
  vm.work(5 * kMs);
  EXPECT_EQ(profile().outside_ns, 5 * kMs);
  EXPECT_EQ(stacks_of(profile()), (Stacks{{"main", kMs}}));
}

TEST_P(Time, WhilePausedOrInOwnWorkCountsNowhere) {
  begin();
  vm.work(kMs);
  vm.profiler.pause();
  vm.call("f");
  vm.work(7 * kMs);
  vm.profiler.resume();
  vm.work(2 * kMs);
  {
    const Profiler::OwnWork own_work(vm.profiler);
    vm.work(9 * kMs);
  }
  vm.leave();
  vm.profiler.stop();
  vm.work(4 * kMs);
  EXPECT_EQ(stacks_of(profile()), (Stacks{{"main", kMs}, {"main;f", 2 * kMs}}));
  EXPECT_EQ(profile().wall_time_ns, 3 * kMs);
  EXPECT_EQ(profile().cpu_time_ns, 3 * kMs);
}

TEST_P(Time, IsDroppedByAReset) {
  begin();
  vm.run("f", kMs);
  vm.profiler.reset();
  vm.run("g", kMs);
  EXPECT_EQ(stacks_of(profile()), (Stacks{{"main;g", kMs}}));
  EXPECT_EQ(record_of(profile(), "f"), CallRecord{});
}

TEST_P(Time, OfShortCallsBetweenTicksIsNotInflated) {
  // The builtin spans a tick in each round, and the script holds one.
  begin();
  for (int round = 0; round < 100; ++round) {
    vm.work(kMs + (kMs / 2));
    vm.run("Sort", kMs);
    vm.work(kMs / 2);
  }
  EXPECT_EQ(stacks_of(profile()), (Stacks{{"main", 200 * kMs}, {"main;Sort", 100 * kMs}}));
}

TEST_P(Time, OfTheProcessorDoesNotLeakIntoABlockedCall) {
  begin();
  for (int round = 0; round < 100; ++round) {
    vm.work(kMs + (kMs / 2));
    vm.call("Read");
    vm.block(kMs + (kMs / 2));
    vm.leave();
  }
  EXPECT_EQ(record_of(profile(), "Read").cpu_self_ns, 0);
  EXPECT_GE(record_of(profile(), "main").cpu_self_ns, 149 * kMs);
}

TEST_P(Time, OfAPauseIsExactAndTheCollectors) {
  begin();
  vm.work(kMs);
  vm.call("f");
  vm.collect(300);
  vm.collect((3 * kMs) - 300);
  vm.work(kMs);
  const Profile result = profile();
  EXPECT_EQ(stacks_of(result),
            (Stacks{{"main", kMs}, {"main;f", kMs}, {"main;f;(garbage collector)", 3 * kMs}}));
  EXPECT_EQ(record_of(result, "f").total_ns, 4 * kMs);
  EXPECT_EQ(record_of(result, "(garbage collector)").total_ns, 3 * kMs);
  EXPECT_EQ(result.gc.pauses.count, 2);
  EXPECT_EQ(result.gc.longest.front().duration_ns, (3 * kMs) - 300);
  EXPECT_EQ(result.tree.stack(result.gc.recent.front().stack).size(), 3);
}

TEST_P(Time, OffTheProcessorIsKnownForEachLongPause) {
  begin();
  vm.collect(30 * kMs);
  vm.block(50 * kMs);
  vm.profiler.begin_gc_pause();
  vm.work(5 * kMs);
  vm.block(20 * kMs);
  vm.profiler.end_gc_pause(0);
  const Profile result = profile();
  ASSERT_EQ(result.gc.recent.size(), 2);
  EXPECT_EQ(result.gc.recent[0].off_processor_ns, 0);
  EXPECT_EQ(result.gc.recent[1].duration_ns, 25 * kMs);
  EXPECT_EQ(result.gc.recent[1].off_processor_ns, 20 * kMs);
}

TEST_P(Time, InAVeryDeepStackKeepsBothEnds) {
  begin();
  const FunctionId down = vm.id("down");
  for (int i = 0; i < 5000; ++i) vm.call(i == 2500 ? vm.id("middle") : down, false);
  vm.run("leaf", kMs);
  const Profile result = profile();
  const std::string stack = stacks_of(result).begin()->first;
  EXPECT_TRUE(stack.starts_with("main;down;") && stack.ends_with(";down;leaf"));
  EXPECT_NE(stack.find(";(truncated);"), std::string::npos);
  EXPECT_EQ(std::ranges::count(stack, ';') + 1, CallTree::kMaxDepth);
  EXPECT_EQ(record_of(result, "middle").total_ns, kMs);
  EXPECT_EQ(record_of(result, "down").total_ns, kMs);
}

TEST_P(Time, InAVeryDeepStackIsFoundAtABoundedCost) {
  begin();
  const FunctionId down = vm.id("down");
  for (int i = 0; i < 100'000; ++i) vm.call(down, false);
  for (int i = 0; i < 90; ++i) vm.run("leaf", kMs);
  EXPECT_LT(vm.frames_walked, 200'000);
}

TEST_P(Time, PastMaxNodesIsTruncatedButRecordsAreNot) {
  begin({.max_nodes = 8});
  for (int i = 0; i < 50; ++i) {
    vm.call("outer" + std::to_string(i));
    vm.run("inner", kMs);
    vm.leave();
  }
  const Profile result = profile();
  EXPECT_LE(result.tree.nodes.size(), 9);
  EXPECT_GE(stacks_of(result)["(truncated)"] + stacks_of(result)["main;(truncated)"], 45 * kMs);
  EXPECT_EQ(record_of(result, "inner").self_ns, 50 * kMs);
  EXPECT_EQ(record_of(result, "outer49").total_ns, kMs);
  EXPECT_TRUE(has_note(result, "max_nodes"));
}

TEST_P(Time, OwedByALongCallIsSeenFromAnotherThread) {
  begin();
  vm.work(kMs);
  vm.call("Read");
  vm.block(50 * kMs);
  Profile seen;
  std::thread([&] { seen = vm.profiler.observe().profile; }).join();
  EXPECT_EQ(record_of(seen, "(unfinished call)").self_ns, 50 * kMs);
  EXPECT_EQ(seen.wall_time_ns, 51 * kMs);
  EXPECT_TRUE(time_adds_up(seen));
  vm.leave();
  EXPECT_EQ(stacks_of(profile()), (Stacks{{"main", kMs}, {"main;Read", 50 * kMs}}));
}

TEST_P(Time, InAZoneThatOutlivesItsOpenerStandsOnTheCaller) {
  begin();
  vm.call("open");
  const ZoneToken zone = vm.open_zone("zone");
  vm.leave();
  vm.run("f", 2 * kMs);
  vm.call("close");
  vm.profiler.close_zone(zone);
  vm.leave();
  vm.run("f", kMs);
  EXPECT_EQ(stacks_of(profile()), (Stacks{{"main;zone;f", 2 * kMs}, {"main;f", kMs}}));
}

INSTANTIATE_TEST_SUITE_P(Modes, Time, testing::Values(Mode::Sample, Mode::Count, Mode::Trace),
                         [](const auto& info) { return std::string(mode_name(info.param)); });

TEST(Profiler, StartsDisabledAndRefusesASecondStart) {
  ScriptedRuntime vm;
  EXPECT_FALSE(vm.profiler.running());
  EXPECT_EQ(vm.profiler.snapshot(), Profile{});
  EXPECT_FALSE(vm.profiler.start({.hz = 0}).ok());
  vm.start({});
  EXPECT_FALSE(vm.profiler.start({}).ok());
}

TEST(Profiler, KeepsTheProcessorTimeOfTheFirstCallOnAnotherThread) {
  ScriptedRuntime vm(/*real_time=*/true);
  vm.start({.mode = Mode::Sample, .hz = 1});
  std::thread([&] {
    vm.profiler.note_entry();
    vm.call("spin");
    const ThreadClock clock = ThreadClock::of_this_thread();
    for (const Nanoseconds end = clock.read() + (30 * kMs); clock.read() < end;) {
    }
    vm.profiler.tick();
    vm.leave();
  }).join();
  EXPECT_GE(record_of(vm.profiler.snapshot(), "spin").cpu_self_ns, 30 * kMs);
}

TEST(Trace, TimesEachCallWithoutItsSuspensions) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Trace});
  vm.call("main");
  vm.run("f", 10);
  ScriptedRuntime::Thread& thread = vm.spawn("f");
  vm.resume(thread);
  vm.call("f");
  vm.work(20);
  vm.yield();
  vm.work(1000);
  vm.resume(thread);
  vm.work(30);
  vm.leave();
  vm.yield();
  const Profile profile = vm.profiler.snapshot();
  const CallRecord f = record_of(profile, "f");
  EXPECT_EQ(std::tuple(f.calls, f.total_ns, f.min_ns, f.max_ns), std::tuple(2, 60, 10, 50));
  EXPECT_EQ(task_of(profile, "f"), (Task{"f (:0)", 1, 2, 50, 30}));
}

TEST(Trace, ScalesProbeCostsToTheProcessorsPace) {
  Store store(nullptr);
  Tracer tracer(store);
  tracer.set_cost({.enter = 10, .exit = 20, .allocation = 8, .pace = 40});
  for (int sample = 0; sample < 30; ++sample) tracer.follow_pace(60);
  EXPECT_EQ(tracer.cost().enter, 15);
  EXPECT_EQ(tracer.cost().exit, 30);
  EXPECT_EQ(tracer.cost().allocation, 12);
  EXPECT_EQ(tracer.at_pace(-4), -6);

  // One reading that was interrupted counts as twice the pace, for a third.
  tracer.follow_pace(1e6);
  EXPECT_EQ(tracer.cost().exit, 40);
}

TEST(Trace, TakesOutTheCostOfProbesButNeverGoesBelowZero) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Trace});
  vm.profiler.set_probe_cost({.enter = 10, .exit = 20});
  vm.call("main");
  vm.work(110);
  vm.run("f", 50);
  vm.work(10);
  vm.run("g", 5);
  const Profile profile = vm.profiler.snapshot();
  EXPECT_EQ(stacks_of(profile), (Stacks{{"main", 100}, {"main;f", 30}}));
  EXPECT_EQ(profile.overhead_ns, 45);
  EXPECT_EQ(profile.wall_time_ns, 175);
}

TEST(Trace, TakesOutLessForARecursiveCall) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Trace});
  vm.call("main");
  vm.profiler.set_probe_cost({.outermost = 4});
  vm.call("f");
  vm.run("f", 100);
  vm.work(100);
  vm.leave();
  vm.work(100);
  EXPECT_EQ(stacks_of(vm.profiler.snapshot()),
            (Stacks{{"main", 96}, {"main;f", 100}, {"main;f;f", 100}}));
}

TEST(Trace, TakesOutHalfTheCostOfACallThatAnErrorEnds) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Trace});
  vm.profiler.set_probe_cost({.enter = 30, .exit = 10});
  for (int round = 0; round < 2; ++round) {
    vm.call("f");
    vm.work(100);
    vm.call("g");
    vm.leave(2);
  }
  // The second round's share comes with the next charge.
  EXPECT_EQ(stacks_of(vm.profiler.snapshot()), (Stacks{{"f", 80 + 70}}));
}

TEST(Time, OfATickInsideTheProbeOfASwitchIsOverhead) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Count});
  ScriptedRuntime::Thread& task = vm.spawn("body");
  vm.run("f", 2 * kMs);
  const bool was_pending = vm.profiler.sample_pending();
  vm.work(3 * kMs);
  vm.chain.push_back(&task);
  vm.profiler.switch_to(*task.handle, was_pending);
  vm.run("body", 5 * kMs);
  const Profile profile = vm.profiler.snapshot();
  EXPECT_EQ(stacks_of(profile), (Stacks{{"f", 2 * kMs}, {"body", 5 * kMs}}));
  EXPECT_EQ(profile.overhead_ns, 3 * kMs);
}

TEST(Time, SpentWalkingAStackIsOverhead) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Sample});
  vm.profiler.discount(3 * kMs);
  vm.run("f", 2 * kMs);
  vm.run("g", 5 * kMs);
  const Profile profile = vm.profiler.snapshot();
  EXPECT_EQ(stacks_of(profile), (Stacks{{"g", 4 * kMs}}));
  EXPECT_EQ(profile.overhead_ns, 3 * kMs);
  EXPECT_TRUE(time_adds_up(profile));
}

TEST(Time, OfASampleEndsAfterTheTicksThatCameWhileItWasTaken) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Sample});
  vm.call("f");
  vm.work(2 * kMs);
  vm.time_of_walk = 5 * kMs;
  vm.leave();
  vm.time_of_walk = 0;
  const Profile profile = vm.profiler.snapshot();
  ASSERT_EQ(profile.events.size(), 1U);
  EXPECT_EQ(profile.events[0].value, 7 * kMs);
  EXPECT_EQ(profile.events[0].timestamp_ns, 7 * kMs);
}

TEST(Time, OfARestIsSharedByTheSamplesAroundIt) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Sample});
  vm.call("main");
  vm.rest_after_walk = 1000 * kSecond;
  vm.run("deep", 2 * kMs);
  vm.rest_after_walk = 0;
  vm.run("next", 6 * kMs);
  vm.run("later", 4 * kMs);
  const Profile profile = vm.profiler.snapshot();
  EXPECT_EQ(stacks_of(profile),
            (Stacks{{"main;deep", 5 * kMs}, {"main;next", 3 * kMs}, {"main;later", 4 * kMs}}));
  EXPECT_EQ(record_of(profile, "deep").total_ns, 5 * kMs);
  EXPECT_EQ(record_of(profile, "main").total_ns, 12 * kMs);
  EXPECT_TRUE(time_adds_up(profile));
}

// The ticks fall at 4, 8 and 12 ms, and the call can't be sampled until it returns at 11.
TEST(Time, AfterALongCallsLastTickUnderAJitGoesToTheNextSample) {
  ScriptedRuntime vm;
  vm.clock.period = 1000 * kSecond;
  vm.profiler.expect_jit_samples();
  vm.start({.mode = Mode::Sample});
  const auto run = [&](const std::string& name, Nanoseconds time, Nanoseconds late) {
    vm.call(name);
    vm.work(time);
    vm.profiler.take_jit_sample({.was_running = true, .late_ns = late});
    vm.leave();
  };
  run("long", 11 * kMs, 3 * kMs);
  run("short", kMs, 0);
  EXPECT_EQ(stacks_of(vm.profiler.snapshot()), (Stacks{{"long", 8 * kMs}, {"short", 4 * kMs}}));
}

TEST(Time, OfShortWaitsUnderAJitIsNotGivenToALongOne) {
  ScriptedRuntime vm;
  vm.clock.period = 1000 * kSecond;
  vm.profiler.expect_jit_samples();
  vm.start({.mode = Mode::Sample});
  const auto wait = [&](const std::string& name, Nanoseconds time, Nanoseconds ticked) {
    vm.call(name);
    vm.block(time);
    if (ticked > 0) vm.profiler.take_jit_sample({.waited_ns = ticked});
    vm.leave();
  };
  for (int round = 1; round <= 100; ++round) {
    wait("short", kMs / 4, round % 4 == 0 ? kMs : 0);
    wait("long", kMs, kMs);
  }
  const Profile profile = vm.profiler.snapshot();
  EXPECT_NEAR(static_cast<double>(record_of(profile, "short").self_ns), 25 * kMs, 2 * kMs);
  EXPECT_TRUE(time_adds_up(profile));
}

TEST(Ticker, SamplesWhileAnotherThreadObserves) {
  for (const Mode mode : {Mode::Count, Mode::Trace}) {
    ScriptedRuntime vm(true);
    vm.start({.mode = mode, .hz = 5000, .max_events = 100});
    std::atomic<bool> enough = false;
    bool adds_up = true;
    std::thread observer([&] {
      while (!enough) {
        const Profile seen = vm.profiler.observe().profile;
        adds_up &= time_adds_up(seen);
        enough = seen.samples >= 20;
        std::this_thread::yield();
      }
    });
    vm.call("main");
    for (int i = 0; !enough; ++i) {
      vm.call("f" + std::to_string(i % 100));
      vm.allocate(100);
      vm.leave();
    }
    observer.join();
    EXPECT_TRUE(adds_up);
    EXPECT_GT(record_of(vm.profiler.snapshot(), "main").total_ns, 0);
  }
}

}  // namespace
}  // namespace perilune::profiler
