// What the profiler says on standard error.
#pragma once

#include <new>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "profiler/system/files/program_stream.h"

namespace perilune::profiler {

inline constexpr const char* kEndedWithoutSnapshot =
    "there is no heap snapshot, as the program did not end by itself; perilune-attach PID --heap "
    "FILE takes one while it runs";
inline constexpr const char* kLiveHeapHasGarbage =
    "the live heap includes garbage that had not been collected by the end";

inline void complain(const ProgramStream& errors, std::string_view problem) {
  errors.write("perilune: " + std::string(problem) + "\n");
}

// For work that nobody is left to hear the result of.
template <typename Work>
void complain_if_fails(const ProgramStream& errors, Work work) noexcept {
  try {
    const absl::Status status = work();
    if (!status.ok()) complain(errors, std::string(status.message()));
  } catch (const std::bad_alloc&) {
    errors.write("perilune: not enough memory for the profile\n");
  }
}

}  // namespace perilune::profiler
