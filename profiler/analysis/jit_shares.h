// Where a VM with a JIT compiler spent its time.
#pragma once

#include <array>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct JitShare {
  const char* key;  // In the report.
  const char* title;
  Nanoseconds time_ns = 0;
};

// For a profile that has `Figure::Compiled`. They add up to the time in its tree.
std::array<JitShare, 5> jit_shares(const Profile& profile);

}  // namespace perilune::profiler
