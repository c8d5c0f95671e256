#include "profiler/analysis/narrowing/prune.h"

#include <algorithm>

namespace perilune::profiler {
namespace {

std::vector<bool> choose_nodes(const FlameTree& tree, std::span<const double> scores,
                               std::size_t limit) {
  std::vector<std::uint32_t> candidates;
  std::vector<std::uint32_t> children_left(tree.nodes.size());
  for (std::uint32_t i = 1; i < tree.nodes.size(); ++i) {
    if (scores[i] <= 0) continue;
    candidates.push_back(i);
    ++children_left[index_of(tree.nodes[i].parent)];
  }
  const bool all_fit = limit == 0 || candidates.size() <= limit;
  std::vector<bool> kept(tree.nodes.size(), all_fit);
  if (all_fit) return kept;

  // No child outweighs its parent, and ties go to the earlier node: a parent is chosen first.
  std::ranges::sort(candidates, {}, [&](std::uint32_t i) { return std::pair(-scores[i], i); });
  kept[0] = true;
  std::size_t size = 1;  // The root's "(other)".
  for (const std::uint32_t node : candidates) {
    if (children_left[node] > 0) ++size;
    if (--children_left[index_of(tree.nodes[node].parent)] > 0) ++size;
    if (size > limit) break;
    kept[node] = true;
  }
  return kept;
}

}  // namespace

void score_nodes(const FlameTree& tree, std::span<const Weight> weights,
                 std::vector<double>& scores) {
  scores.resize(tree.nodes.size());
  for (const Weight weight : weights) {
    const std::vector<std::int64_t> totals = tree.totals(weight);
    if (totals[0] == 0) continue;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const double share = static_cast<double>(totals[i]) / static_cast<double>(totals[0]);
      scores[i] = std::max(scores[i], share);
    }
  }
}

ReshapedTree prune_tree(const FlameTree& tree, std::span<const double> scores, std::size_t limit) {
  const std::vector<bool> kept = choose_nodes(tree, scores, limit);
  TreeBuilder builder;
  std::vector<NodeId> moved_to(tree.nodes.size());
  builder.self(NodeId::Root) = tree.nodes[0].self;
  for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
    const TreeNode& node = tree.nodes[i];
    moved_to[i] = moved_to[index_of(node.parent)];
    if (scores[i] <= 0) continue;
    if (kept[index_of(node.parent)]) {
      moved_to[i] = builder.child(moved_to[i], kept[i] ? node.function : FunctionId::Other);
    }
    builder.self(moved_to[i]) += node.self;
  }
  return {std::move(builder).finish(), std::move(moved_to)};
}

}  // namespace perilune::profiler
