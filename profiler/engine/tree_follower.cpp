#include "profiler/engine/tree_follower.h"

#include <algorithm>
#include <utility>

namespace perilune::profiler {

void TreeFollower::begin_taking(const CallTree& tree) {
  if (generation_ != tree.generation()) *this = TreeFollower(live_);
  generation_ = tree.generation();
  unconfirmed_.clear();
  unconfirmed_ns_ = 0;
  for (const CallTree::Node* node : placed_) known_[index_of(node->id)].place = NodeId::Root;
  placed_.clear();
  revisions_.resize(tree.nodes().size());
  known_.resize(tree.nodes().size());
}

FlameTree TreeFollower::take_listed(CallTree& tree) {
  begin_taking(tree);
  FlameTree changes;
  tree.for_each_change([&](const CallTree::Node& node) {
    // The root's own time is that outside the runtime.
    if (node.parent != nullptr) take_node(tree, node, 0, changes);
  });
  confirm();
  tree.forget_changes();
  return changes;
}

FlameTree TreeFollower::take(const Store& store) {
  const CallTree& tree = store.tree;
  begin_taking(tree);
  const bool reads_all = store.traces() || (live_ == Live::AsTheyStand && store.config.live_heap);
  FlameTree changes;
  for (std::size_t index = 1; index < known_.size(); ++index) {
    const std::uint32_t revision = tree.revision(index);
    if (revision != revisions_[index] || reads_all)
      take_node(tree, tree.nodes()[index], revision, changes);
  }
  return changes;
}

void TreeFollower::take_node(const CallTree& tree, const CallTree::Node& node,
                             std::uint32_t revision, FlameTree& changes) {
  Weights added = tree.weights_of(node);
  const Sums& before = known_[index_of(node.id)].sums;
  Sums now{};
  for (std::size_t i = 0; i < now.size(); ++i) {
    now[i] = added.values[i];
    added.values[i] = std::max<std::int64_t>(now[i] - before[i], 0);
  }
  if (now != before || revision != revisions_[index_of(node.id)]) {
    unconfirmed_.push_back({node.id, revision, now});
  }
  if (live_ == Live::LeftOut) std::fill(added.values.begin() + now.size(), added.values.end(), 0);
  if (added == Weights{}) return;
  const NodeId id = place(node, changes);
  changes.nodes[index_of(id)].self = added;
  unconfirmed_ns_ += added[Weight::Time];
}

void TreeFollower::confirm() noexcept {
  for (const NodeSums& reading : unconfirmed_) {
    revisions_[index_of(reading.node)] = reading.revision;
    known_[index_of(reading.node)].sums = reading.sums;
  }
  unconfirmed_.clear();
  earlier_ns_ += std::exchange(unconfirmed_ns_, 0);
}

NodeId TreeFollower::place(const CallTree::Node& node, FlameTree& changes) {
  const auto place_of = [this](const CallTree::Node* of) -> NodeId& {
    return known_[index_of(of->id)].place;
  };
  const std::size_t first_new = placed_.size();
  for (const auto* at = &node; at->parent != nullptr && place_of(at) == NodeId::Root;) {
    placed_.push_back(std::exchange(at, at->parent));
  }
  for (std::size_t i = placed_.size(); i-- > first_new;) {
    changes.nodes.push_back({placed_[i]->function, place_of(placed_[i]->parent)});
    place_of(placed_[i]) = static_cast<NodeId>(changes.nodes.size() - 1);
  }
  return place_of(&node);
}

}  // namespace perilune::profiler
