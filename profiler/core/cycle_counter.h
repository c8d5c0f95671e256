// The processor's cycle counter, which costs a third of `clock_gettime` to read. This is the only
// part of the profiler that depends on the processor.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace perilune::profiler {

#if defined(__x86_64__)

inline std::uint64_t read_cycle_counter() { return __builtin_ia32_rdtsc(); }

// Whether it keeps one rate through sleep and changes of frequency.
inline bool has_steady_cycle_counter() {
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantBit = 1U << 8;
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid(kPowerLeaf, &a, &b, &c, &d) != 0 && (d & kInvariantBit) != 0;
}

#else

inline std::uint64_t read_cycle_counter() { return 0; }
inline bool has_steady_cycle_counter() { return false; }

#endif

}  // namespace perilune::profiler
