// The flame tree of each one-second slice. Slices are cut by another thread than the program's,
// which may be blocked, so this follows the tree from outside.
#pragma once

#include "profiler/engine/engine.h"

namespace perilune::profiler {

class SliceTrees {
 public:
  // What has been charged since the last call, with any time in a call that has not returned.
  FlameTree take(const Engine& profiler);

 private:
  TreeFollower follower_{TreeFollower::Live::LeftOut};
  Nanoseconds shown_unfinished_ = 0;
};

}  // namespace perilune::profiler
