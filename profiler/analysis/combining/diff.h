// Lines two profiles up, so that comparing them is subtracting entries with the same index.
#pragma once

#include "absl/status/status.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

// Afterwards both have the same function table and the same tree nodes. `current` loses nothing;
// `base` keeps its tree and its figures by function and line. Fails if their units differ.
//
// An edit moves lines and a checkout moves files, so functions are matched by name within a source,
// and namesakes by their order. A source that only one side has is matched by its file name, or
// failing that, with any other such source.
absl::Status align_for_diff(Profile& base, Profile& current);

struct LineChange {
  SourceLine where{};
  std::int64_t before = 0;
  std::int64_t after = 0;
};

// For profiles that have been aligned. The line that grew most is first, and that which shrank most
// is last.
std::vector<LineChange> line_changes(const Profile& base, const Profile& current, Weight weight);

// The figure that a diff reports and a gate tests: the profile's total of `weight`, or its run's
// wall time where it has no time by function.
std::int64_t compared_total(const Profile& profile, Weight weight);

}  // namespace perilune::profiler
