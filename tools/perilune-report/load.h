// From the paths on a command line to one filtered Profile.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "profiler/core/profile.h"
#include "tools/perilune-report/command_line.h"

namespace perilune::profiler {

// Prints a warning, and gives it to the profile for its outputs.
void warn(Profile& profile, const std::string& text);

// Reads, merges and filters. Warnings are printed as they come up.
absl::StatusOr<Profile> load_profile(std::span<const std::string> paths, const Request& request);

}  // namespace perilune::profiler
