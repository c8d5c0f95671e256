#include "profiler/heap/sharing.h"

#include <algorithm>
#include <map>

namespace perilune::profiler {
namespace {

// Of a group. An object with more is grouped by the first of them.
constexpr std::size_t kMostHolders = 4;
// A child that refers to so many of the others is a container of them.
constexpr std::uint32_t kFewestContained = 16;
constexpr std::size_t kStrayReferences = 16;  // One in this many, at either end.

// It works on the children of one node, by their indices. A child that the node does not refer to
// is there because two others lead to it. Its holders are the nearest containers on the way, or
// else the children that the node does refer to.
class Siblings {
 public:
  Siblings(const HeapGraph& graph, const Dominators& dominators, HeapNode parent,
           std::span<const HeapNode> children)
      : graph_(graph),
        dominators_(dominators),
        parent_(parent),
        children_(children),
        is_direct_(children.size()) {
    for (const HeapGraph::Edge& edge : graph.edges_of(parent)) {
      if (edge.retains() && edge.target != parent && dominators.parent(edge.target) == parent) {
        is_direct_[above(edge.target)] = true;
      }
    }
  }

  // For each child, the sorted indices of its holders, which are `kNoHeapNode` past the last.
  using Holders = std::array<std::uint32_t, kMostHolders>;
  static constexpr Holders kNone = {kNoHeapNode, kNoHeapNode, kNoHeapNode, kNoHeapNode};
  [[nodiscard]] std::vector<Holders> find_holders() const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> links;  // From, to.
    std::vector<std::uint32_t> contained(children_.size());
    for (std::uint32_t child = 0; child < children_.size(); ++child) {
      if (is_direct_[child]) continue;
      for_each_referrer(child, [&](HeapNode, std::uint32_t from) {
        links.emplace_back(from, child);
        ++contained[from];
      });
    }
    std::ranges::sort(links);
    const auto is_holder = [&](std::uint32_t child) {
      return is_direct_[child] || contained[child] >= kFewestContained;
    };
    std::vector<Holders> holders(links.empty() ? 0 : children_.size(), kNone);
    std::vector<std::uint32_t> changed;
    for (const auto& [from, to] : links) {
      if (is_holder(from) && add(holders[to], from)) changed.push_back(to);
    }
    while (!changed.empty()) {
      const std::uint32_t from = changed.back();
      changed.pop_back();
      if (is_holder(from)) continue;
      for (auto link = std::ranges::lower_bound(links, std::pair(from, 0U));
           link != links.end() && link->first == from; ++link) {
        for (const std::uint32_t holder : holders[from]) {
          if (add(holders[link->second], holder)) changed.push_back(link->second);
        }
      }
    }
    return holders;
  }

  // Within `holder`, the narrowest object that has nearly all its references to `members`. The
  // rest are such things as the names of fields, which both sides happen to use. A call is no
  // answer, so that gives way to its variables.
  [[nodiscard]] std::vector<HeapNode> narrow(std::uint32_t holder,
                                             std::span<const HeapNode> members) const {
    std::vector<HeapNode> referrers;
    for (const HeapNode member : members) {
      for_each_referrer(above(member), [&](HeapNode referrer, std::uint32_t from) {
        if (from == holder) referrers.push_back(referrer);
      });
    }
    if (referrers.empty()) return {children_[holder]};
    std::ranges::sort(referrers, {}, [this](HeapNode node) { return dominators_.position(node); });
    const HeapNode narrowest = above_most_of(referrers);
    if (graph_.is_object(narrowest)) return {narrowest};
    std::vector<HeapNode> found;
    for (const HeapNode variable : dominators_.children(narrowest)) {
      const auto is_within = [&](HeapNode node) { return dominators_.retains(variable, node); };
      const auto first = std::ranges::find_if(referrers, is_within);
      const std::span within(first, std::find_if_not(first, referrers.end(), is_within));
      if (within.size() > referrers.size() / kStrayReferences)
        found.push_back(above_most_of(within));
    }
    return found.empty() ? std::vector{narrowest} : found;
  }

 private:
  // The nodes are in the order of their positions.
  [[nodiscard]] HeapNode above_most_of(std::span<const HeapNode> nodes) const {
    const std::size_t strays = nodes.size() / kStrayReferences;
    HeapNode common = nodes[strays];
    while (!dominators_.retains(common, nodes[nodes.size() - 1 - strays])) {
      common = dominators_.parent(common);
    }
    return common;
  }

  static bool add(Holders& holders, std::uint32_t holder) {
    if (holders.back() != kNoHeapNode || std::ranges::count(holders, holder) != 0) return false;
    holders.back() = holder;
    std::ranges::sort(holders);
    return true;
  }

  // The child that retains `node`.
  [[nodiscard]] std::uint32_t above(HeapNode node) const {
    const auto after =
        std::ranges::upper_bound(children_, dominators_.position(node), {},
                                 [this](HeapNode child) { return dominators_.position(child); });
    return static_cast<std::uint32_t>(after - children_.begin() - 1);
  }

  template <typename Visit>
  void for_each_referrer(std::uint32_t child, Visit visit) const {
    for (const HeapNode referrer : dominators_.referrers(children_[child])) {
      if (referrer == parent_ || !dominators_.is_reachable(referrer)) continue;
      if (!dominators_.retains(children_[child], referrer)) visit(referrer, above(referrer));
    }
  }

  const HeapGraph& graph_;
  const Dominators& dominators_;
  HeapNode parent_;
  std::span<const HeapNode> children_;
  std::vector<bool> is_direct_;
};

}  // namespace

std::vector<Holding> shared_holdings(const HeapGraph& graph, const Dominators& dominators,
                                     HeapNode parent, std::span<const HeapNode> children,
                                     std::span<const std::int64_t> weights, std::int64_t least) {
  const Siblings siblings(graph, dominators, parent, children);
  const std::vector<Siblings::Holders> holders = siblings.find_holders();
  const auto is_member = [&](std::size_t child) {
    return holders[child] != Siblings::kNone && weights[children[child]] < least;
  };
  HashMap<Siblings::Holders, std::int64_t> sums;
  for (std::size_t child = 0; child < holders.size(); ++child) {
    if (is_member(child)) sums[holders[child]] += weights[children[child]];
  }
  std::map<Siblings::Holders, Holding> groups;
  for (std::size_t child = 0; child < holders.size(); ++child) {
    if (is_member(child) && sums[holders[child]] >= least) {
      groups[holders[child]].members.push_back(children[child]);
    }
  }
  std::vector<Holding> found;
  for (auto& [key, group] : groups) {
    group.kind = Holding::Kind::Shared;
    group.weight = sums[key];
    for (const std::uint32_t holder : key) {
      if (holder == kNoHeapNode) break;
      std::ranges::copy(siblings.narrow(holder, group.members), std::back_inserter(group.holders));
    }
    found.push_back(std::move(group));
  }
  return found;
}

}  // namespace perilune::profiler
