// A clock that moves only when a test says so, and ticks once a millisecond as it does.
#pragma once

#include <algorithm>
#include <atomic>

#include "profiler/core/profiler.h"
#include "tests/profiler/engine/profile_queries.h"

namespace perilune::profiler {

class TestClock final : public Clock {
 public:
  [[nodiscard]] Nanoseconds wall_ns() const override { return wall_; }
  [[nodiscard]] Nanoseconds cpu_ns() const override { return cpu_; }

  void advance(Profiler& profiler, Nanoseconds time, bool is_busy = true) {
    while (time > 0) {
      const Nanoseconds step = std::min(time, period - (wall_ % period));
      wall_ += step;
      if (is_busy) cpu_ += step;
      time -= step;
      if (wall_ % period == 0) profiler.tick();
    }
  }

  Nanoseconds period = kMillisecond;

 private:
  std::atomic<Nanoseconds> wall_ = 0;
  std::atomic<Nanoseconds> cpu_ = 0;
};

}  // namespace perilune::profiler
