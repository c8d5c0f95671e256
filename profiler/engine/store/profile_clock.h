// The time of one profile: raw timestamps from its start, and the wall and CPU time for which it
// has been running.
//
// The program's thread may call `now` at any moment. All else needs the store's lock.
#pragma once

#include <cstdint>

#include "profiler/core/clock.h"
#include "profiler/core/ids.h"
#include "profiler/core/processor.h"
#include "profiler/system/clocks.h"
#include "profiler/system/machine.h"

namespace perilune::profiler {

struct Times {
  Nanoseconds wall = 0;
  Nanoseconds cpu = 0;
};

class ProfileClock {
 public:
  // Without a clock it uses the system's. It is halted until `proceed`.
  explicit ProfileClock(const Clock* injected) : injected_(injected) {}

  // Starts again from zero, halted.
  void restart();

  [[nodiscard, gnu::always_inline]] Nanoseconds now() const {
    return counts_cycles() ? now_by_cycles() : slow_now();
  }
  [[nodiscard]] bool counts_cycles() const { return ns_per_cycle_ != 0; }
  [[nodiscard]] Nanoseconds now_by_cycles() const { return from_cycles(read_cycle_counter()); }

  // Time stands still for `running` between a halt and the next proceed.
  void halt();
  void proceed();
  [[nodiscard]] bool halted() const { return halted_; }
  [[nodiscard]] Times running() const;
  [[nodiscard]] Nanoseconds running_at(Nanoseconds timestamp) const {
    return halted_ ? at_halt_.wall : timestamp - offset_.wall;
  }

  // Only for the program's thread, which needs no lock for it.
  [[nodiscard]] bool is_of_another_thread() const {
    return !injected() && ThreadClock::of_this_thread() != cpu_clock_;
  }
  // Makes the calling thread the one whose CPU time counts. True if it was another.
  bool follow_this_thread();
  // Whether the calling thread has waited for something since `mark` was last passed here. Being
  // put aside for another process doesn't count.
  bool thread_has_blocked(long& mark) const;
  // Improves the estimate of the cycle counter's rate. Only for the program's thread.
  void refine_rate();

  [[nodiscard]] bool injected() const { return injected_ != nullptr; }
  [[nodiscard]] Nanoseconds start_unix_ns() const { return start_unix_ns_; }

 private:
  static constexpr int kFractionBits = 64 - kCyclePeriodBits;

  [[nodiscard]] Nanoseconds from_cycles(std::uint64_t cycles) const {
    return static_cast<Nanoseconds>(
        static_cast<std::uint64_t>((__uint128_t{cycles} * ns_per_cycle_) >> kFractionBits) +
        at_cycle_zero_);
  }
  // From here on the counter runs at `rate`, and `cycles` is the time `ns`.
  void set_rate(double rate, std::uint64_t cycles, Nanoseconds ns);
  [[nodiscard]] Nanoseconds slow_now() const;
  [[nodiscard]] Nanoseconds thread_cpu() const;
  void bind_thread();

  std::uint64_t ns_per_cycle_ = 0;  // In fixed point; 0 if the counter is not used.
  std::uint64_t at_cycle_zero_ = 0;
  std::uint64_t start_cycles_ = 0;
  Nanoseconds next_refinement_ = 0;

  const Clock* injected_;
  Nanoseconds start_ns_ = 0;
  Nanoseconds start_unix_ns_ = 0;

  bool halted_ = true;
  Times at_halt_;
  Times offset_;  // What the clocks read, less the running time.
  ThreadClock cpu_clock_;
  mutable Nanoseconds last_cpu_ = 0;  // A thread's clock is gone when the thread is.
};

}  // namespace perilune::profiler
