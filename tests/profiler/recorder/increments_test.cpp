#include "profiler/recorder/increments.h"

#include "tests/profiler/engine/scripted_runtime.h"

namespace perilune::profiler {
namespace {

TEST(Increments, HoldOnlyWhatIsNew) {
  ScriptedRuntime vm;
  Increments increments;
  vm.start({});
  vm.run("f", kMillisecond);
  vm.run("g", kMillisecond);
  EXPECT_EQ(increments.take(vm.profiler).profile.events.size(), 2);

  vm.run("f", 2 * kMillisecond);
  vm.call("Read");
  vm.block(20 * kMillisecond);
  const Snapshot second = increments.take(vm.profiler);
  EXPECT_EQ(stacks_of(second.profile), (Stacks{{"f", 2 * kMillisecond}}));
  EXPECT_EQ(record_of(second.profile, "f").calls, 1);
  EXPECT_EQ(record_of(second.profile, "g"), CallRecord{});
  EXPECT_EQ(second.profile.events.size(), 1);
  EXPECT_EQ(second.owed_ns, 20 * kMillisecond);

  vm.leave();
  EXPECT_EQ(stacks_of(increments.take(vm.profiler).profile), (Stacks{{"Read", 20 * kMillisecond}}));

  vm.profiler.reset();
  vm.run("f", kMillisecond);
  const Profile fresh = increments.take(vm.profiler).profile;
  EXPECT_EQ(stacks_of(fresh), (Stacks{{"f", kMillisecond}}));
  EXPECT_EQ(fresh.events.size(), 1);
}

TEST(Increments, LeaveOutIdleStacksButNotTheLiveHeap) {
  for (const bool live_heap : {false, true}) {
    ScriptedRuntime vm;
    Increments increments;
    vm.start({.mode = Mode::Sample, .live_heap = live_heap});
    for (int i = 0; i < 100; ++i) vm.run("f" + std::to_string(i), kMillisecond);
    vm.call("keeper");
    vm.allocate(1 << 20);
    vm.leave();
    EXPECT_EQ(increments.take(vm.profiler).profile.tree.nodes.size(), 102);

    vm.run("f7", kMillisecond);
    const Profile second = increments.take(vm.profiler).profile;
    EXPECT_EQ(second.tree.nodes.size(), live_heap ? 3 : 2);
    EXPECT_EQ(stacks_of(second, Weight::LiveBytes),
              (live_heap ? Stacks{{"keeper", 1 << 20}} : Stacks{}));
  }
}

TEST(TreeFollower, GivesAgainWhatWasNotConfirmed) {
  ScriptedRuntime vm;
  TreeFollower follower(TreeFollower::Live::LeftOut);
  const auto take = [&] {
    const FlameTree tree = vm.profiler.follow_tree(follower).tree;
    return stacks_of(vm.profiler.snapshot(), tree, Weight::Time);
  };
  vm.start({});
  vm.run("f", kMillisecond);
  EXPECT_EQ(take(), (Stacks{{"f", kMillisecond}}));
  vm.run("g", kMillisecond);
  EXPECT_EQ(take(), (Stacks{{"f", kMillisecond}, {"g", kMillisecond}}));
  follower.confirm();
  EXPECT_EQ(take(), Stacks{});
}

TEST(TreeChanges, HoldOnlyTheStacksThatChanged) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Trace});
  vm.call("main");
  vm.run("f", 10);
  vm.run("g", 20);
  EXPECT_EQ(vm.profiler.take_tree_changes().nodes.size(), 4);
  vm.run("g", 5);
  const FlameTree changes = vm.profiler.take_tree_changes();
  EXPECT_EQ(changes.nodes.size(), 3);
  EXPECT_EQ(stacks_of(vm.profiler.snapshot(), changes, Weight::Time), (Stacks{{"main;g", 5}}));
}

}  // namespace
}  // namespace perilune::profiler
