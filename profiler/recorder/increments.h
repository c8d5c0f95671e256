// What a profiler has collected since it was last asked, for a recorder on another thread.
//
// Increments add up to the profile. Each can be read alone: it has the whole function table, and
// a tree of the stacks that it needs.
#pragma once

#include "profiler/engine/engine.h"

namespace perilune::profiler {

class Increments {
 public:
  // From any thread. Live figures, peaks, and the least and longest times are as they stand, since
  // those don't add up. Time that is not charged yet is reported as `owed_ns` and comes in a later
  // increment; the last one, which `is_last` asks for, has it all.
  Snapshot take(const Engine& profiler, bool is_last = false);

 private:
  Profile taken_;  // The sum of the increments so far, without functions, tree and events.
  TreeFollower follower_{TreeFollower::Live::AsTheyStand};
  std::uint64_t generation_ = 0;
  std::uint64_t next_event_ = 0;
};

}  // namespace perilune::profiler
