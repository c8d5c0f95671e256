#include "profiler/analysis/call_graph.h"

#include <algorithm>

#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {

std::vector<GraphEdge> call_graph(const Profile& profile) {
  std::vector<GraphEdge> edges;
  KeyedRows<std::pair<std::uint64_t, std::uint64_t>> keys;
  const auto edge = [&](FunctionId caller, FunctionId callee) -> GraphEdge& {
    return keys.row(edges, {index_of(caller), index_of(callee)},
                    {.caller = caller, .callee = callee});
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
