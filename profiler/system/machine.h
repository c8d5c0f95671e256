// What the profiler knows about the processor's registers and stack, for x86-64 and arm64.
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

// Calls `function` on the stack that ends at `top`, which is a multiple of 16.
extern "C" [[gnu::visibility("hidden")]] void perilune_call_on_stack(void* argument,
                                                                     void (*function)(void*),
                                                                     void* top);

}  // namespace perilune::profiler
