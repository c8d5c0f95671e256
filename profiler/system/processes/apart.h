// Runs code that may well crash, such as code that reads another thread's data without a lock.
//
// It runs in a short-lived process, which raises no SIGCHLD and which `wait` doesn't see. A fault
// or a hang ends only that. The calling thread waits meanwhile, and no other is held up.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"

namespace perilune::profiler {

enum class Memory : std::uint8_t {
  Shared,  // Quick. The code must write only to its buffer, and must not allocate or lock.
  Copied,  // As by `fork`, so the code may change anything.
};

// `work` fills the start of a buffer of `most` bytes, and says how many. Empty if it failed.
std::string run_apart(Memory memory, std::size_t most,
                      absl::FunctionRef<std::size_t(std::span<char>)> work);

}  // namespace perilune::profiler
