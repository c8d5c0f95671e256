// Picks out the few objects that explain a heap.
//
// The root retains everything and each small object next to nothing, so neither is an answer. The
// search goes down the tree of dominators for as long as a few named parts explain a holder, as
// `topics` does `bus`. It stops at a collection: an object whose bytes are spread over many alike,
// or the head of a linked list or tree.
//
// What two holders share is retained by neither, and would be lost under some ancestor of both. So
// such objects are grouped by the holders that they have.
#pragma once

#include "profiler/heap/paths.h"

namespace perilune::profiler {

struct Holding {
  enum class Kind : std::uint8_t {
    Whole,   // One object, and all that it retains.
    Rest,    // What one object retains, apart from the parts that are listed by themselves.
    Shared,  // What several objects hold between them.
  };

  Kind kind = Kind::Whole;
  std::vector<HeapNode> holders{};
  std::vector<HeapNode> members{};  // It consists of what these retain, and for Rest its holder.
  std::int64_t weight = 0;
};

class HolderSearch {
 public:
  // `weights` are by node: its retained bytes, or their growth.
  HolderSearch(const HeapGraph& graph, const Dominators& dominators, const HeapPaths& paths,
               std::span<const std::int64_t> weights)
      : graph_(graph), dominators_(dominators), paths_(paths), weights_(weights) {}

  // Heaviest first. No two have an object in common, and none is lighter than `least`.
  [[nodiscard]] std::vector<Holding> find(std::int64_t least) const;
  // Whether it is a link of a list or a tree, under which there is only more of the same.
  [[nodiscard]] bool is_link(HeapNode node) const;

 private:
  [[nodiscard]] HeapNode heaviest_child(HeapNode node) const;
  [[nodiscard]] bool is_explained_by(HeapNode node, std::span<const HeapNode> children) const;

  const HeapGraph& graph_;
  const Dominators& dominators_;
  const HeapPaths& paths_;
  std::span<const std::int64_t> weights_;
};

}  // namespace perilune::profiler
