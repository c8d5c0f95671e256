// Narrows a profile to some of its stacks. The result is a Profile, so every view and export
// obeys the filter without knowing of it.
//
// Figures by stack are filtered exactly. Flat figures, such as counted calls, have no stack: a
// function keeps the share of them that its callers bring from the kept stacks. That share comes
// from counts alone, so it is the same in every run, and it is exact for a function that is only
// ever reached one way. Only a filter on zones has to rely on samples.
#pragma once

#include <string>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

// Each text is a part of a frame's label.
struct StackFilter {
  std::vector<std::string> focus{};   // If there are any, a stack must match one.
  std::vector<std::string> ignore{};  // A stack must match none.
  bool fold_recursion = false;
};

void apply_filter(const StackFilter& filter, Profile& profile);

}  // namespace perilune::profiler
