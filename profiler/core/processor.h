// The only part of the profiler that depends on the processor: its cycle counter, which costs a
// third of `clock_gettime` to read, and a one-instruction add. Both have portable fallbacks.
#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <type_traits>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace perilune::profiler {

// Adds without a locked instruction, which is sound while there is one writer.
template <typename Number>
[[gnu::always_inline]] inline void add_relaxed(std::atomic<Number>& counter,
                                               std::type_identity_t<Number> amount) {
#if defined(__x86_64__)
  // Compilers never fuse an atomic load and store.
  static_assert(sizeof(Number) == 8);
  asm("addq %1, %0" : "+m"(counter) : "er"(amount) : "cc");
#else
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
#endif
}

// The same for a plain number that other threads read with atomic loads.
template <std::integral Number>
[[gnu::always_inline]] inline void add_relaxed(Number& counter,
                                               std::type_identity_t<Number> amount) {
#if defined(__x86_64__)
  static_assert(sizeof(Number) == 8);
  asm("addq %1, %0" : "+m"(counter) : "er"(amount) : "cc");
#else
  __atomic_store_n(&counter, counter + amount, __ATOMIC_RELAXED);
#endif
}

#if defined(__x86_64__)

inline std::uint64_t read_cycle_counter() { return __builtin_ia32_rdtsc(); }

// Whether it keeps one rate through sleep and changes of frequency.
inline bool has_steady_cycle_counter() {
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantBit = 1U << 8;
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid(kPowerLeaf, &a, &b, &c, &d) != 0 && (d & kInvariantBit) != 0;
}

#elif defined(__aarch64__)

// The system's timer, which always keeps one rate: from some 20 MHz up to 1 GHz.
inline std::uint64_t read_cycle_counter() {
  std::uint64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}
inline bool has_steady_cycle_counter() { return true; }

#else

inline std::uint64_t read_cycle_counter() { return 0; }
inline bool has_steady_cycle_counter() { return false; }

#endif

}  // namespace perilune::profiler
