// The system's clocks, in the profiler's unit.
#pragma once

#include <ctime>

#include "profiler/core/ids.h"

namespace perilune::profiler {

inline constexpr Nanoseconds kSecond = 1'000'000'000;

inline Nanoseconds nanoseconds_of(const timespec& time) {
  return (time.tv_sec * kSecond) + time.tv_nsec;
}

// -1 if there is no such clock, as for a thread that has ended.
inline Nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return -1;
  return nanoseconds_of(time);
}

}  // namespace perilune::profiler
