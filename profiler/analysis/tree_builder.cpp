#include "profiler/analysis/tree_builder.h"

#include <numeric>

namespace perilune::profiler {

NodeId TreeBuilder::child(NodeId parent, FunctionId function) {
  const std::uint64_t key = std::uint64_t{index_of(parent)} << 32 | index_of(function);
  const auto [entry, added] = children_.try_emplace(key, static_cast<NodeId>(tree_.nodes.size()));
  if (added) tree_.nodes.push_back({.function = function, .parent = parent});
  return entry->second;
}

void replace_tree(Profile& profile, ReshapedTree reshaped) {
  const auto follow = [&](auto& rows) {
    for (auto& row : rows) row.stack = reshaped.moved_to[index_of(row.stack)];
  };
  follow(profile.events);
  follow(profile.outline);
  follow(profile.gc.recent);
  follow(profile.gc.longest);
  profile.tree = std::move(reshaped.tree);
}

ChildLists::ChildLists(const FlameTree& tree)
    : starts_(tree.nodes.size() + 1), children_(tree.nodes.size() - 1) {
  for (std::size_t i = 1; i < tree.nodes.size(); ++i) ++starts_[index_of(tree.nodes[i].parent)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  // Each entry is now the end of its list. Filling from the back moves it to the start.
  for (std::size_t i = tree.nodes.size(); i-- > 1;) {
    children_[--starts_[index_of(tree.nodes[i].parent)]] = static_cast<NodeId>(i);
  }
}

std::vector<Weights> subtree_weights(const FlameTree& tree) {
  std::vector<Weights> totals(tree.nodes.size());
  for (std::size_t i = totals.size(); i-- > 0;) {
    totals[i] += tree.nodes[i].self;
    if (i > 0) totals[index_of(tree.nodes[i].parent)] += totals[i];
  }
  return totals;
}

std::vector<bool> outermost_calls(const FlameTree& tree, std::size_t function_count) {
  std::vector<bool> outermost(tree.nodes.size());
  std::vector<std::uint32_t> open_calls(function_count);
  ChildLists(tree).walk(
      [&](NodeId node, std::size_t) {
        outermost[index_of(node)] = open_calls[index_of(tree[node].function)]++ == 0;
        return true;
      },
      [&](NodeId node) { --open_calls[index_of(tree[node].function)]; });
  return outermost;
}

}  // namespace perilune::profiler
