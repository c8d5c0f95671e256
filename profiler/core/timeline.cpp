#include "profiler/core/timeline.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "profiler/core/system_clock.h"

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
    const Nanoseconds ns = read_clock(CLOCK_MONOTONIC);
    const std::uint64_t width = read_cycle_counter() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = {before + (width / 2), ns};
  }
  return best;
}

// 0 for a counter that is of no use. One below 1 GHz would need more than one multiplication.
double rate_between(PairedReading first, PairedReading second) {
  if (second.cycles <= first.cycles) return 0;
  const double rate =
      static_cast<double>(second.ns - first.ns) / static_cast<double>(second.cycles - first.cycles);
  return rate < 1 ? rate : 0;
}

double measure_rate() {
  if (!has_steady_cycle_counter()) return 0;
  const PairedReading first = read_both();
  PairedReading second = first;
  while (second.ns - first.ns < kFirstRateInterval) second = read_both();
  return rate_between(first, second);
}

}  // namespace

void Timeline::restart() {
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
  start_unix_ns_ = read_clock(CLOCK_REALTIME);
  halted_ = true;
  at_halt_ = {};
}

void Timeline::set_rate(double rate, std::uint64_t cycles, Nanoseconds ns) {
  ns_per_cycle_ = static_cast<std::uint64_t>(std::ldexp(rate, 64));
  at_cycle_zero_ = 0;
  at_cycle_zero_ = static_cast<std::uint64_t>(ns) - static_cast<std::uint64_t>(from_cycles(cycles));
}

Nanoseconds Timeline::slow_now() const {
  return (injected() ? injected_->wall_ns() : read_clock(CLOCK_MONOTONIC)) - start_ns_;
}

Nanoseconds Timeline::thread_cpu() const {
  last_cpu_ = std::max(last_cpu_, injected() ? injected_->cpu_ns() : read_clock(cpu_clock_));
  return last_cpu_;
}

void Timeline::bind_thread() {
  pthread_getcpuclockid(pthread_self(), &cpu_clock_);
  last_cpu_ = 0;
}

void Timeline::halt() {
  at_halt_ = running();
  halted_ = true;
}

void Timeline::proceed() {
  if (!halted_) return;
  bind_thread();
  offset_.cpu = thread_cpu() - at_halt_.cpu;
  offset_.wall = now() - at_halt_.wall;
  halted_ = false;
}

Times Timeline::running() const {
  if (halted_) return at_halt_;
  return {.wall = now() - offset_.wall, .cpu = thread_cpu() - offset_.cpu};
}

bool Timeline::follow_this_thread() {
  if (injected()) return false;
  // A new thread may be given the handle of one that ended, but not its clock.
  clockid_t own_clock{};
  pthread_getcpuclockid(pthread_self(), &own_clock);
  if (own_clock == cpu_clock_) return false;
  const Nanoseconds so_far = running().cpu;
  bind_thread();
  offset_.cpu = thread_cpu() - so_far;
  return true;
}

bool Timeline::thread_has_blocked() {
  rusage usage{};
  if (injected() || getrusage(RUSAGE_THREAD, &usage) != 0) return true;
  return std::exchange(waits_, usage.ru_nvcsw) != usage.ru_nvcsw;
}

void Timeline::refine_rate() {
  if (!counts_cycles() || now() < next_refinement_) return;
  const PairedReading reading = read_both();
  const double rate = rate_between({start_cycles_, start_ns_}, reading);
  const Nanoseconds so_far = from_cycles(reading.cycles);
  if (rate > 0) set_rate(rate, reading.cycles, so_far);
  next_refinement_ = 2 * so_far;
}

}  // namespace perilune::profiler
