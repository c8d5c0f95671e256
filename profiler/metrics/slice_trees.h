// The flame tree of each one-second slice. Slices are cut by another thread than the program's,
// which may be blocked, so this compares the whole tree with what it was a slice ago.
#pragma once

#include <array>
#include <vector>

#include "profiler/core/engine.h"

namespace perilune::profiler {

class SliceTrees {
 public:
  // What has been charged since the last call, with any time in a call that has not returned.
  FlameTree take(const Engine& profiler);

 private:
  // The live weights, which come last, are levels and not sums.
  using Sums = std::array<std::int64_t, index_of(Weight::LiveBytes)>;

  FlameTree changes_in(const CallTree& tree);

  std::vector<Sums> before_;  // By node.
  Nanoseconds shown_unfinished_ = 0;
};

}  // namespace perilune::profiler
