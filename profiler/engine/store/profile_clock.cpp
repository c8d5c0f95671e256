#include "profiler/engine/store/profile_clock.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Long enough for a rate within 0.05%, and too short to notice at start-up.
constexpr Nanoseconds kFirstRateInterval = 100'000;
constexpr Nanoseconds kFirstRefinement = 5'000'000;

struct PairedReading {
  std::uint64_t cycles = 0;
  Nanoseconds ns = 0;
};

// The tightest of a few tries, since the thread may be interrupted between the two.
PairedReading read_both() {
  PairedReading best;
  std::uint64_t narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t before = read_cycle_counter();
    const Nanoseconds ns = steady_now();
    const std::uint64_t width = read_cycle_counter() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = {before + (width / 2), ns};
  }
  return best;
}

// 0 for a counter that is of no use: one that stands still, or is too slow for its period to be
// kept.
double rate_between(PairedReading first, PairedReading second) {
  if (second.cycles <= first.cycles) return 0;
  const double rate =
      static_cast<double>(second.ns - first.ns) / static_cast<double>(second.cycles - first.cycles);
  return rate < (1 << kCyclePeriodBits) ? rate : 0;
}

double measure_rate() {
  if (!has_steady_cycle_counter()) return 0;
  const PairedReading first = read_both();
  PairedReading second = first;
  while (second.ns - first.ns < kFirstRateInterval) second = read_both();
  return rate_between(first, second);
}

}  // namespace

void ProfileClock::restart() {
  if (injected()) {
    start_ns_ = injected_->wall_ns();
  } else {
    static const double kRate = measure_rate();
    const PairedReading start = read_both();
    set_rate(kRate, start.cycles, 0);
    start_cycles_ = start.cycles;
    start_ns_ = start.ns;
    next_refinement_ = kFirstRefinement;
  }
  start_unix_ns_ = unix_now();
  halted_ = true;
  at_halt_ = {};
}

void ProfileClock::set_rate(double rate, std::uint64_t cycles, Nanoseconds ns) {
  ns_per_cycle_ = static_cast<std::uint64_t>(std::ldexp(rate, kFractionBits));
  at_cycle_zero_ = 0;
  at_cycle_zero_ = static_cast<std::uint64_t>(ns) - static_cast<std::uint64_t>(from_cycles(cycles));
}

Nanoseconds ProfileClock::slow_now() const {
  return (injected() ? injected_->wall_ns() : steady_now()) - start_ns_;
}

Nanoseconds ProfileClock::thread_cpu() const {
  last_cpu_ = std::max(last_cpu_, injected() ? injected_->cpu_ns() : cpu_clock_.read());
  return last_cpu_;
}

void ProfileClock::bind_thread() {
  prepare_to_throw();
  cpu_clock_ = ThreadClock::of_this_thread();
  last_cpu_ = 0;
}

void ProfileClock::halt() {
  at_halt_ = running();
  halted_ = true;
}

void ProfileClock::proceed() {
  if (!halted_) return;
  bind_thread();
  offset_.cpu = thread_cpu() - at_halt_.cpu;
  offset_.wall = now() - at_halt_.wall;
  halted_ = false;
}

Times ProfileClock::running() const {
  if (halted_) return at_halt_;
  return {.wall = now() - offset_.wall, .cpu = thread_cpu() - offset_.cpu};
}

bool ProfileClock::follow_this_thread() {
  if (!is_of_another_thread()) return false;
  const Nanoseconds so_far = running().cpu;
  bind_thread();
  offset_.cpu = thread_cpu() - so_far;
  return true;
}

bool ProfileClock::thread_has_blocked(long& mark) const {
  const std::optional<long> waits = injected() ? std::nullopt : waits_of_this_thread();
  return !waits || std::exchange(mark, *waits) != *waits;
}

void ProfileClock::refine_rate() {
  if (!counts_cycles() || now() < next_refinement_) return;
  const PairedReading reading = read_both();
  const double rate = rate_between({start_cycles_, start_ns_}, reading);
  const Nanoseconds so_far = from_cycles(reading.cycles);
  if (rate > 0) set_rate(rate, reading.cycles, so_far);
  next_refinement_ = 2 * so_far;
}

}  // namespace perilune::profiler
