#include "profiler/core/tree_follower.h"

#include <algorithm>
#include <utility>

namespace perilune::profiler {

FlameTree TreeFollower::take(const Ledger& ledger) {
  const CallTree& tree = ledger.tree;
  if (generation_ != tree.generation()) *this = TreeFollower(live_);
  generation_ = tree.generation();
  earlier_ns_ += std::exchange(last_ns_, 0);
  for (const CallTree::Node* node : placed_) known_[index_of(node->id)].place = NodeId::Root;
  placed_.clear();
  const std::size_t size = tree.nodes().size();
  revisions_.resize(size);
  known_.resize(size);

  const bool reads_all = ledger.traces() || (live_ == Live::AsTheyStand && ledger.config.live_heap);
  FlameTree changes;
  for (std::size_t index = 1; index < size; ++index) {
    const std::uint32_t revision = tree.revision(index);
    if (std::exchange(revisions_[index], revision) != revision || reads_all) {
      take_node(tree.nodes()[index], changes);
    }
  }
  return changes;
}

void TreeFollower::take_node(const CallTree::Node& node, FlameTree& changes) {
  Weights added = node.weights();
  auto& sums = known_[index_of(node.id)].sums;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const std::int64_t now = added.values[i];
    added.values[i] = std::max<std::int64_t>(now - std::exchange(sums[i], now), 0);
  }
  if (live_ == Live::LeftOut) added[Weight::LiveBytes] = added[Weight::LiveCount] = 0;
  if (added == Weights{}) return;
  const NodeId id = place(node, changes);
  changes.nodes[index_of(id)].self = added;
  last_ns_ += added[Weight::Time];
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
