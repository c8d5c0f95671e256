#include "profiler/export/exported_tree.h"

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/narrowing/prune.h"

namespace perilune::profiler {

ExportedTree exported_tree(const Profile& profile, const ReportOptions& options,
                           std::span<const Weight> weights) {
  std::vector<double> scores;
  score_nodes(profile.tree, weights, scores);
  std::optional<FlameTree> base;
  if (options.base != nullptr) {
    score_nodes(options.base->tree, weights, scores);
    base = prune_tree(options.base->tree, scores, options.max_stacks).tree;
  }
  ReshapedTree pruned = prune_tree(profile.tree, scores, options.max_stacks);
  return {std::move(pruned.tree), std::move(base), std::move(pruned.moved_to)};
}

std::vector<Weight> exported_weights(const Profile& profile, Weight first) {
  std::vector<Weight> weights = {first};
  for (const Weight weight : stack_weights(profile)) {
    if (weight != first) weights.push_back(weight);
  }
  return weights;
}

std::int64_t whole_count_divisor(const Profile& profile) {
  if (profile.count_scale <= 1) return 1;
  std::int64_t total = 0;
  std::int64_t stacks = 0;
  for (const TreeNode& node : profile.tree.nodes) {
    total += node.self[Weight::Time];
    stacks += node.self[Weight::Time] > 0 ? 1 : 0;
  }
  return total / profile.count_scale >= stacks ? profile.count_scale : 1;
}

void divide_counts(FlameTree& tree, std::int64_t divisor) {
  std::int64_t carried = divisor / 2;
  for (TreeNode& node : tree.nodes) {
    carried += node.self[Weight::Time];
    node.self[Weight::Time] = carried / divisor;
    carried %= divisor;
  }
}

}  // namespace perilune::profiler
