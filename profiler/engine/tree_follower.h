// Finds what a tree has gained since last time.
//
// The tree of a long run is far larger than what one second adds to it. So only some nodes are
// read. On the program's thread, those are the ones that the tree lists as changed. On another,
// they are those whose revision has moved, or all in `trace`, whose probes keep no revisions.
#pragma once

#include <array>
#include <vector>

#include "profiler/engine/store/store.h"

namespace perilune::profiler {

// `take` and `place` need the store's lock. It starts afresh when the tree has been cleared.
class TreeFollower {
 public:
  // Live weights are levels and not sums, so they are given as they stand or not at all.
  enum class Live : std::uint8_t { LeftOut, AsTheyStand };
  explicit TreeFollower(Live live) : live_(live) {}

  // A tree of only the stacks that have something to show. Its root weighs nothing.
  FlameTree take(const Store& store);
  // The same from the tree's list of changes, which it then confirms and empties. Only one follower
  // of a tree can use that.
  FlameTree take_listed(CallTree& tree);
  // The tree last taken has arrived. Otherwise, as when memory ran out, the next has its weights.
  void confirm() noexcept;
  // The node of `changes`, the tree last taken, for one of the store's. It is added if need be.
  NodeId place(const CallTree::Node& node, FlameTree& changes);
  // The time in all the trees that were confirmed.
  [[nodiscard]] Nanoseconds earlier_ns() const { return earlier_ns_; }

 private:
  // The live weights come next. Work, after those, is dealt to the stacks by the reader.
  using Sums = std::array<std::int64_t, index_of(Weight::LiveBytes)>;
  struct Known {
    Sums sums{};
    NodeId place = NodeId::Root;
  };
  struct NodeSums {
    NodeId node;
    std::uint32_t revision;
    Sums sums;
  };

  void begin_taking(const CallTree& tree);
  void take_node(const CallTree& tree, const CallTree::Node& node, std::uint32_t revision,
                 FlameTree& changes);

  Live live_;
  std::uint64_t generation_ = 0;
  std::vector<std::uint32_t> revisions_;  // By node, and apart so that they are quick to scan.
  std::vector<Known> known_;
  std::vector<const CallTree::Node*> placed_;
  std::vector<NodeSums> unconfirmed_;
  Nanoseconds unconfirmed_ns_ = 0;
  Nanoseconds earlier_ns_ = 0;
};

}  // namespace perilune::profiler
