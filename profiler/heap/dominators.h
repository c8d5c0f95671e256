// Who keeps what alive. One object dominates another if every path from the root to the other goes
// through it, so what an object dominates is what a collection would free without it: it "retains"
// those. Each object has one nearest dominator, which makes a tree.
#pragma once

#include "profiler/heap/graph.h"

namespace perilune::profiler {

class Dominators {
 public:
  explicit Dominators(const HeapGraph& graph);

  [[nodiscard]] bool is_reachable(HeapNode node) const { return extents_[node] != 0; }
  [[nodiscard]] HeapNode parent(HeapNode node) const { return parents_[node]; }
  // A node and all that it retains. Each comes before those that it retains in turn.
  [[nodiscard]] std::span<const HeapNode> retained(HeapNode node) const {
    return {order_.data() + positions_[node], extents_[node]};
  }
  [[nodiscard]] bool retains(HeapNode node, HeapNode other) const {
    return is_reachable(other) && positions_[other] - positions_[node] < extents_[node];
  }
  [[nodiscard]] std::uint32_t position(HeapNode node) const { return positions_[node]; }
  // In the order of their positions.
  [[nodiscard]] std::vector<HeapNode> children(HeapNode node) const;
  // The nodes with a strong reference to it, reachable or not.
  [[nodiscard]] std::span<const HeapNode> referrers(HeapNode node) const {
    return {referrers_.data() + first_referrers_[node],
            referrers_.data() + first_referrers_[node + 1]};
  }

  std::vector<std::int64_t> retained_bytes;  // By node.

 private:
  void list_referrers(const HeapGraph& graph);
  void arrange(const HeapGraph& graph, const std::vector<HeapNode>& discovered);

  std::vector<std::uint32_t> first_referrers_;
  std::vector<HeapNode> referrers_;
  std::vector<HeapNode> parents_;
  std::vector<HeapNode> order_;
  std::vector<std::uint32_t> positions_, extents_;  // By node, in `order_`.
};

}  // namespace perilune::profiler
