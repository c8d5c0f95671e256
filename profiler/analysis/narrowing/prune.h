// Cuts a tree down to its heaviest nodes, so that exports stay small enough for their readers.
//
// What is cut goes to an "(other)" child of the nearest node kept, so no total changes. Those
// children count towards the limit; the root does not.
#pragma once

#include <span>

#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {

// Raises each node's score to the largest share that it holds of any of `weights`. Scoring several
// trees of one shape together lets them be pruned alike.
void score_nodes(const FlameTree& tree, std::span<const Weight> weights,
                 std::vector<double>& scores);

// Nodes that score nothing always go. A limit of 0 keeps all the others.
ReshapedTree prune_tree(const FlameTree& tree, std::span<const double> scores, std::size_t limit);

}  // namespace perilune::profiler
