#include "profiler/metrics/slice_trees.h"

#include <algorithm>
#include <utility>

#include "profiler/analysis/tree_builder.h"
#include "profiler/analysis/unfinished.h"

namespace perilune::profiler {

FlameTree SliceTrees::changes_in(const CallTree& tree) {
  before_.resize(tree.nodes().size());
  TreeBuilder builder;
  std::vector<NodeId> copies(before_.size(), NodeId::Root);
  std::vector<const CallTree::Node*> missing;
  for (const CallTree::Node& node : tree.nodes()) {
    Weights added;
    Sums& before = before_[index_of(node.id)];
    for (std::size_t i = 0; i < before.size(); ++i) {
      const std::int64_t now = node.self[i];
      added.values[i] = std::max<std::int64_t>(now - std::exchange(before[i], now), 0);
    }
    // The root's own time is that outside the runtime.
    if (node.parent == nullptr || added == Weights{}) continue;
    const CallTree::Node* at = &node;
    for (; at->parent != nullptr && copies[index_of(at->id)] == NodeId::Root; at = at->parent) {
      missing.push_back(at);
    }
    for (; !missing.empty(); missing.pop_back()) {
      at = missing.back();
      copies[index_of(at->id)] = builder.child(copies[index_of(at->parent->id)], at->function);
    }
    builder.self(copies[index_of(node.id)]) = added;
  }
  return std::move(builder).finish();
}

FlameTree SliceTrees::take(const Engine& profiler) {
  FlameTree changes;
  const Nanoseconds unfinished =
      profiler.read_tree([&](const CallTree& tree) { changes = changes_in(tree); });
  const Nanoseconds shown = std::exchange(shown_unfinished_, unfinished);
  const bool has_returned = changes.totals(Weight::Time).front() > 0;
  if (has_returned) take_back_time(changes, shown);
  add_unfinished_call(changes, has_returned ? unfinished : unfinished - shown);
  return changes;
}

}  // namespace perilune::profiler
