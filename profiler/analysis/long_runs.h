// The longest stretches for which one coroutine kept a worker, as when it blocks an event loop.
#pragma once

#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct LongRun {
  WorkerId worker{};
  TaskId task = TaskId::Main;
  Nanoseconds start_ns = 0;
  Nanoseconds duration_ns = 0;
  NodeId stack = NodeId::Root;  // The one with the most sampled time in the run.
  Nanoseconds stack_ns = 0;
  Nanoseconds sampled_ns = 0;  // Of all stacks.
};

// Longest first, from among the profile's events. A run ends at the worker's next switch.
std::vector<LongRun> longest_runs(const Profile& profile, std::size_t limit);

}  // namespace perilune::profiler
