// The system's clocks, in the profiler's unit.
#pragma once

#include <cstdint>
#include <ctime>

#include "profiler/core/ids.h"

namespace perilune::profiler {

inline constexpr Nanoseconds kSecond = 1'000'000'000;
// A deadline that never comes.
inline constexpr Nanoseconds kNoDeadline = INT64_MAX;

inline Nanoseconds nanoseconds_of(const timespec& time) {
  return (time.tv_sec * kSecond) + time.tv_nsec;
}
inline timespec timespec_of(Nanoseconds time) {
  return {.tv_sec = time / kSecond, .tv_nsec = time % kSecond};
}

// -1 if there is no such clock, as for a thread that has ended.
inline Nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return -1;
  return nanoseconds_of(time);
}

// Every deadline is on this clock.
inline Nanoseconds steady_now() { return read_clock(CLOCK_MONOTONIC); }
inline Nanoseconds unix_now() { return read_clock(CLOCK_REALTIME); }

// The processor time of one thread, which any thread may read. It also tells threads apart: a new
// thread may be given the handle of one that ended, but not its clock.
class ThreadClock {
 public:
  static ThreadClock of_this_thread();

  // -1 once the thread has ended.
  [[nodiscard]] Nanoseconds read() const { return read_clock(id_); }
  [[nodiscard]] clockid_t id() const { return id_; }

  friend bool operator==(const ThreadClock&, const ThreadClock&) = default;

 private:
  clockid_t id_{};
};

}  // namespace perilune::profiler
