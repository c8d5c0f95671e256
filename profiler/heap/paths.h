// Names an object by the way to it from a root, as Lua code would: `bus.topics.saved`.
//
// Of the many ways, the best is one that Lua can write, of fields and items alone, and then the
// shortest. A step that Lua can't write is spelt out: `bus.emit -> upvalue queue[1]`.
#pragma once

#include "profiler/heap/dominators.h"

namespace perilune::profiler {

struct HeapPath {
  std::string text{};
  std::string root{};  // What its first name is: "global", "module", "local of f (app.lua:3)".
};

class HeapPaths {
 public:
  struct Step {
    HeapNode from = kNoHeapNode;
    std::uint32_t edge = 0;  // In the graph's edges.
  };

  HeapPaths(const HeapGraph& graph, const Dominators& dominators);

  // These are for reachable nodes. The last step of the best path has no `from` for the root.
  [[nodiscard]] Step last_step(HeapNode node) const { return steps_[node]; }
  [[nodiscard]] const HeapGraph::Edge& last_edge(HeapNode node) const {
    return graph_.edges[steps_[node].edge];
  }
  [[nodiscard]] HeapPath best(HeapNode node) const { return spell(steps_to(node), true); }
  // The best, and then a few through the other holders of the node or of one just above it.
  [[nodiscard]] std::vector<HeapPath> all(HeapNode node) const;
  // Whether it is one of the places that every path starts from, such as the table of globals.
  [[nodiscard]] bool is_origin(HeapNode node) const;
  // The reachable nodes, each after the one that its best path comes from.
  [[nodiscard]] const std::vector<HeapNode>& in_order() const { return order_; }

 private:
  [[nodiscard]] std::vector<Step> steps_to(HeapNode node) const;
  [[nodiscard]] HeapPath spell(const std::vector<Step>& steps, bool names_weak_tables) const;

  const HeapGraph& graph_;
  const Dominators& dominators_;
  std::vector<Step> steps_;  // By node.
  std::vector<HeapNode> order_{0};
};

}  // namespace perilune::profiler
