// PERILUNE_OPTIONS.
#pragma once

#include "profiler/core/flags.h"

namespace perilune::profiler {

inline constexpr const char* kOptionsVariable = "PERILUNE_OPTIONS";

// A setuid program has none.
bool has_environment_flags();
absl::StatusOr<Flags> environment_flags();

}  // namespace perilune::profiler
