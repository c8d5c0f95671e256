// Walks machine stacks with libunwind. It reads the unwind tables that every compiler emits, so it
// needs neither frame pointers nor privileges.
#pragma once

#include <cstdint>
#include <span>

namespace perilune::profiler {

inline constexpr const char* kUnwindLibrary = "libunwind.so.8";

// False if the library can't be loaded. The rest need it to have been true.
bool load_unwinder();

// Safe in a signal handler, whose context it takes. Stores an address within each frame's current
// instruction, innermost first, and returns how many.
std::size_t unwind(void* signal_context, std::span<std::uintptr_t> addresses);

// Where the function around `address` starts, or `address` itself if that is not known.
std::uintptr_t function_start(std::uintptr_t address);

}  // namespace perilune::profiler
