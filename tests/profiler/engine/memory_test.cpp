#include <cstdlib>
#include <new>

#include "tests/profiler/engine/scripted_runtime.h"

namespace {
// How many more allocations of this thread succeed; negative for all of them.
thread_local long allocations_left = -1;
}  // namespace

void* operator new(std::size_t size) {
  if (allocations_left == 0) throw std::bad_alloc();
  if (allocations_left > 0) --allocations_left;
  return std::malloc(size);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocations_left == 0 ? nullptr : operator new(size);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

namespace perilune::profiler {
namespace {

TEST(Allocations, AreEstimatedWithoutBiasWhateverTheirSizes) {
  ScriptedRuntime vm;
  vm.start({.mode = Mode::Sample});
  // Sizes that repeat in step would fool a sampler with a fixed period.
  const FunctionId small = vm.id("small");
  const FunctionId large = vm.id("large");
  constexpr double kRounds = 4000;
  for (int round = 0; round < kRounds; ++round) {
    vm.call(small, false);
    for (int i = 0; i < 64; ++i) vm.allocate(256);
    vm.leave();
    vm.call(large, false);
    vm.allocate(245'760);
    vm.leave();
  }
  const Profile profile = vm.profiler.snapshot();
  EXPECT_NEAR(allocations_of(profile, "small").count / (kRounds * 64), 1, 0.2);
  EXPECT_NEAR(allocations_of(profile, "large").bytes / (kRounds * 245'760), 1, 0.05);
  EXPECT_EQ(stacks_of(profile, Weight::AllocBytes)["large"],
            allocations_of(profile, "large").bytes);
}

TEST(Allocations, ThatAreStillAliveAreKnownBySite) {
  for (const Mode mode : {Mode::Sample, Mode::Count, Mode::Trace}) {
    ScriptedRuntime vm;
    vm.start({.mode = mode, .live_heap = true});
    for (int i = 0; i < 2000; ++i) {
      vm.call("leak");
      vm.allocate(100);
      vm.leave();
      vm.call("churn");
      vm.profiler.freed(vm.allocate(1000));
      vm.leave();
    }
    const Profile profile = vm.profiler.snapshot();
    EXPECT_NEAR(allocations_of(profile, "leak").live_bytes, 200'000,
                mode == Mode::Sample ? 4e4 : 0);
    EXPECT_NEAR(stacks_of(profile, Weight::LiveBytes)["leak"], 200'000,
                mode < Mode::Trace ? 4e4 : 0);
    EXPECT_EQ(allocations_of(profile, "churn").live_bytes, 0);
    EXPECT_EQ(stacks_of(profile, Weight::LiveBytes).size(), 1);
  }
}

// The test's own structures have their room already, so only the profiler allocates.
void exercise_every_probe(ScriptedRuntime& vm, ScriptedRuntime::Thread& thread) {
  for (int i = 0; i < 20; ++i) {
    vm.call(vm.profiler.define({.line = static_cast<std::uint32_t>(i)}), false);
    const ZoneToken zone = vm.open_zone(std::string_view("abcdefghijklmnopqrstuvwxyz", i + 1));
    vm.allocate(5000);
    vm.collect(1000);
    vm.resume(thread);
    vm.call(FunctionId::Other, false);
    vm.work(kMillisecond);
    vm.yield();
    if (i % 2 == 0) vm.profiler.close_zone(zone);
    if (Coroutine* other = vm.profiler.create_coroutine(vm.frames().back())) {
      vm.profiler.release_coroutine(*other);
    }
  }
  vm.leave(20);
}

TEST(LackOfMemory, LeavesAHashTableAsItWas) {
  const auto text = [](int number) { return std::string(40, 'x') + std::to_string(number); };
  HashMap<std::string, std::string> table;
  for (int number = 0; number < 200; ++number) {
    const std::string key = text(number);
    for (long allowed = 0; !table.contains(key); ++allowed) {
      ASSERT_EQ(table.size(), number);
      allocations_left = allowed;
      try {
        table.try_emplace(key, key);
      } catch (const std::bad_alloc&) {
        // The next try gets further.
      }
      allocations_left = -1;
    }
  }
  for (int number = 0; number < 200; ++number) EXPECT_EQ(table.at(text(number)), text(number));
}

TEST(LackOfMemory, NeverStopsTheProgram) {
  for (const Mode mode : {Mode::Sample, Mode::Count, Mode::Trace}) {
    for (long allowed = 0;; allowed += 1 + (allowed / 16)) {
      ScriptedRuntime vm;
      ScriptedRuntime::Thread& thread = vm.spawn("body");
      vm.frames().reserve(32);
      thread.frames.reserve(32);
      vm.chain.reserve(2);
      vm.start({.mode = mode, .max_events = 100, .live_heap = true});
      allocations_left = allowed;
      exercise_every_probe(vm, thread);
      vm.profiler.stop();
      const bool had_enough = std::exchange(allocations_left, -1) != 0;
      const Profile profile = vm.profiler.snapshot();
      EXPECT_TRUE(time_adds_up(profile));
      EXPECT_EQ(profile.wall_time_ns, 20 * (kMillisecond + 1000));
      if (allowed < 20 || had_enough) {
        EXPECT_EQ(has_note(profile, "out of memory"), !had_enough) << allowed;
      }
      if (had_enough) break;
    }
  }
}

}  // namespace
}  // namespace perilune::profiler
