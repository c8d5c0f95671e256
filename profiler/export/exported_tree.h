// The tree that an export holds: pruned to `max_stacks`, and in a diff paired with the base's.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "profiler/core/profile.h"
#include "profiler/report/report_options.h"

namespace perilune::profiler {

struct ExportedTree {
  FlameTree tree;
  std::optional<FlameTree> base;  // Has the same nodes as `tree`.
  std::vector<NodeId> moved_to;   // For each of the profile's nodes, the one that has its weight.
};

// Keeps the nodes that are heaviest by any of `weights`.
ExportedTree exported_tree(const Profile& profile, const ReportOptions& options,
                           std::span<const Weight> weights);

// For a format that holds several weights: `first`, then the others that the stacks have.
std::vector<Weight> exported_weights(const Profile& profile, Weight first);

// What to divide another tool's counts by, for a format that has only whole numbers. Counts are
// left multiplied where they are mostly below one, as rounding would then erase their stacks.
std::int64_t whole_count_divisor(const Profile& profile);

// Divides the tree's time weights, carrying remainders along so that the total stays right.
void divide_counts(FlameTree& tree, std::int64_t divisor);

}  // namespace perilune::profiler
