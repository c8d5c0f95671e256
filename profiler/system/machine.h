// What the profiler knows about the processor's registers, stack and cycle counter, for x86-64 and
// arm64.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace perilune::profiler {

// The general registers, by the numbers that unwind tables give them.
struct MachineState {
#if defined(__x86_64__)
  static constexpr std::size_t kRegisters = 17, kStackPointer = 7;
  static constexpr std::uintptr_t kAddressBits = UINTPTR_MAX;
#elif defined(__aarch64__)
  static constexpr std::size_t kRegisters = 32, kStackPointer = 31;
  // The bits above these may hold a return address's signature.
  static constexpr std::uintptr_t kAddressBits = (std::uintptr_t{1} << 48) - 1;
#else
#error "Describe this processor's registers here"
#endif

  // Of the code that a signal interrupted, from its handler's third argument.
  static MachineState of_context(const void* context);
  // Calls `use` with the state of a frame below the caller's, which lasts until `use` returns.
  static void of_this_thread(void (*use)(const MachineState&, void*), void* argument);

  std::array<std::uintptr_t, kRegisters> registers;
  std::uintptr_t instruction;
};

#if defined(__x86_64__)

// A period of the cycle counter is under 2 to this power, in nanoseconds.
inline constexpr int kCyclePeriodBits = 0;
// To within a factor of two, which needs no measuring.
inline std::uint64_t rough_cycles_per_second() { return 2'500'000'000; }

#else

inline constexpr int kCyclePeriodBits = 10;
inline std::uint64_t rough_cycles_per_second() {
  std::uint64_t hz = 0;
  asm("mrs %0, cntfrq_el0" : "=r"(hz));
  return hz;
}

#endif

// Calls `function` on the stack that ends at `top`, which is a multiple of 16.
extern "C" [[gnu::visibility("hidden")]] void perilune_call_on_stack(void* argument,
                                                                     void (*function)(void*),
                                                                     void* top);

}  // namespace perilune::profiler
