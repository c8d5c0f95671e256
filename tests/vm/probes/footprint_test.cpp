// The profiler's own memory. It all comes from `operator new`, but for the ring, which is fixed.
#include <malloc.h>

#include <atomic>
#include <cstdlib>

#include "tests/vm/probes/profiled_state.h"

namespace {
std::atomic<std::int64_t> bytes_held = 0;
}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  void* block = std::malloc(size);
  bytes_held += static_cast<std::int64_t>(malloc_usable_size(block));
  return block;
}
void* operator new(std::size_t size) { return operator new(size, std::nothrow); }
void operator delete(void* block) noexcept {
  if (block != nullptr) bytes_held -= static_cast<std::int64_t>(malloc_usable_size(block));
  std::free(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

namespace perilune::probes {
namespace {

class Footprint : public ProfiledState {
 protected:
  std::int64_t growth_from(const std::string& code) {
    const std::int64_t before = bytes_held;
    run(code);
    return bytes_held - before;
  }
};

TEST_P(Footprint, OfLiveCoroutinesIsSmall) {
  start({.max_events = 100});
  EXPECT_LT(growth_from(R"(
    all = {}
    for i = 1, 12000 do
      all[i] = coroutine.wrap(function() work(0.1) coroutine.yield() end)
      all[i]()
    end)"),
            6 << 20);
  EXPECT_LE(growth_from("all = nil collectgarbage()"), counts() ? -(1 << 20) : 1 << 10);
}

TEST_P(Footprint, IsTheSameForALoopTenTimesLonger) {
  start({.max_events = 1000, .live_heap = true});
  run(R"(
    function loop(n)
      for i = 1, n do
        local _ <close> = profiler.zone("step")
        coroutine.wrap(function() work(0.1) coroutine.yield({ i }) end)()
        pcall(load "error 'x'")
        if i % 100 == 0 then collectgarbage() end
      end
    end
    loop(1000)
    -- The outline of the run grows until it is first thinned.
    for _ = 1, 10000 do work(1) end)");
  EXPECT_LT(growth_from("loop(10000)"), 64 << 10);
}

TEST_P(Footprint, IsBoundedForEndlessGeneratedCode) {
  start({.max_events = 100});
  run("for i = 1, 21000 do load('return ' .. i)() end");
  EXPECT_LT(growth_from("for i = 1, 5000 do load('return -' .. i)() end"), 64 << 10);
  std::uint64_t calls = 0;
  const Profile profile = snapshot();
  for (const CallRecord& record : profile.records) {
    if (profile.function(record.function).name == "<main>") calls += record.calls;
  }
  EXPECT_EQ(calls, counted(26'002));
}

TEST_P(Footprint, DoesNotGrowWithStartsAndStops) {
  run(R"(
    function cycle(n)
      for _ = 1, n do
        assert(profiler.start { mode = mode })
        profiler.zone("z", coroutine.wrap(work), 1)
        profiler.stop()
      end
    end
    cycle(100) collectgarbage())");
  EXPECT_LT(growth_from("cycle(10000) collectgarbage()"), 16 << 10);
}

INSTANTIATE_TEST_SUITE_P(Modes, Footprint, kStackModes, name_of_mode);

}  // namespace
}  // namespace perilune::probes
