#include "profiler/metrics/slice_trees.h"

#include <utility>

#include "profiler/analysis/unfinished.h"

namespace perilune::profiler {

FlameTree SliceTrees::take(const Engine& profiler) {
  auto [changes, unfinished] = profiler.follow_tree(follower_);
  follower_.confirm();
  const Nanoseconds shown = std::exchange(shown_unfinished_, unfinished);
  const bool has_returned = changes.totals(Weight::Time).front() > 0;
  if (has_returned) take_back_time(changes, shown);
  add_unfinished_call(changes, has_returned ? unfinished : unfinished - shown);
  return std::move(changes);
}

}  // namespace perilune::profiler
