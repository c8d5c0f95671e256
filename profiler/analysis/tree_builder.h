// Builds flame trees in which equal stacks share a node.
//
// Merging, filtering, folding and pruning all rebuild a tree and say where each old node went.
// Parents come before children, so each is one pass over an array, and none of them recurses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profiler/core/hash_table.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

class TreeBuilder {
 public:
  // Finds or adds the node.
  NodeId child(NodeId parent, FunctionId function);

  Weights& self(NodeId node) { return tree_.nodes[index_of(node)].self; }
  [[nodiscard]] const FlameTree& tree() const { return tree_; }
  FlameTree finish() && { return std::move(tree_); }

 private:
  FlameTree tree_;
  HashMap<std::uint64_t, NodeId> children_;
};

// A rebuilt tree, and for each node of the old one, the node that took its weight.
struct ReshapedTree {
  FlameTree tree;
  std::vector<NodeId> moved_to;
};

// Gives `profile` the new tree, and points its events and pauses into it.
void replace_tree(Profile& profile, ReshapedTree reshaped);

// The children of every node, in the order of the tree.
class ChildLists {
 public:
  explicit ChildLists(const FlameTree& tree);

  std::span<NodeId> operator[](NodeId parent) {
    const std::size_t first = starts_[index_of(parent)];
    return std::span(children_).subspan(first, starts_[index_of(parent) + 1] - first);
  }

  // Calls `enter(node, depth)` for the root and, if that returns true, walks its children and
  // then calls `leave(node)`. The root's depth is 0.
  template <typename Enter, typename Leave>
  void walk(Enter enter, Leave leave) {
    std::vector<std::pair<NodeId, std::size_t>> open;
    if (enter(NodeId::Root, open.size())) open.emplace_back(NodeId::Root, 0);
    while (!open.empty()) {
      const auto [node, next] = open.back();
      const std::span<NodeId> children = (*this)[node];
      if (next == children.size()) {
        leave(node);
        open.pop_back();
        continue;
      }
      ++open.back().second;
      if (enter(children[next], open.size())) open.emplace_back(children[next], 0);
    }
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<NodeId> children_;
};

// For each node, all its weights with those of its descendants.
std::vector<Weights> subtree_weights(const FlameTree& tree);

// For each node, whether no ancestor has its function. Summing the totals of these nodes counts
// each instant once, however a function recurses.
std::vector<bool> outermost_calls(const FlameTree& tree, std::size_t function_count);

}  // namespace perilune::profiler
