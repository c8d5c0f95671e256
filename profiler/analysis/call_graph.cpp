#include "profiler/analysis/call_graph.h"

#include <algorithm>

#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {

std::vector<GraphEdge> call_graph(const Profile& profile) {
  std::vector<GraphEdge> edges;
  absl::flat_hash_map<std::pair<FunctionId, FunctionId>, std::size_t> positions;
  const auto edge = [&](FunctionId caller, FunctionId callee) -> GraphEdge& {
    const auto [entry, added] = positions.try_emplace({caller, callee}, edges.size());
    if (added) edges.push_back({.caller = caller, .callee = callee});
    return edges[entry->second];
  };

  const FlameTree& tree = profile.tree;
  const std::vector<Weights> totals = subtree_weights(tree);
  const std::vector<bool> outermost = outermost_calls(tree, profile.functions.size());
  for (std::size_t i = 1; i < totals.size(); ++i) {
    if (totals[i] == Weights{}) continue;
    GraphEdge& found = edge(tree[tree.nodes[i].parent].function, tree.nodes[i].function);
    if (outermost[i]) found.total += totals[i];
  }
  if (profile.figures.has(Figure::Calls)) {
    for (const CallEdge& row : profile.edges) edge(row.caller, row.callee).calls += row.calls;
  }
  std::ranges::sort(edges, {},
                    [](const GraphEdge& row) { return std::pair(row.caller, row.callee); });
  return edges;
}

}  // namespace perilune::profiler
