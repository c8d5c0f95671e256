#include "profiler/heap/dominators.h"

#include <algorithm>
#include <numeric>

namespace perilune::profiler {
namespace {

// Lengauer and Tarjan's algorithm, over the numbers that a depth-first search gives the nodes. It
// uses no recursion, since heaps hold lists a million long.
class DominatorSearch {
 public:
  explicit DominatorSearch(const HeapGraph& graph) : numbers_(graph.nodes.size(), kNoHeapNode) {
    // A node's number, and how many of its references have been followed.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> open;
    const auto discover = [&](HeapNode node, std::uint32_t parent) {
      numbers_[node] = static_cast<std::uint32_t>(discovered.size());
      discovered.push_back(node);
      ancestors_.push_back(parent);
      open.emplace_back(numbers_[node], 0);
    };
    discovered.reserve(numbers_.size());
    ancestors_.reserve(numbers_.size());
    discover(0, 0);
    while (!open.empty()) {
      const std::uint32_t number = open.back().first;
      const std::span<const HeapGraph::Edge> edges = graph.edges_of(discovered[number]);
      if (open.back().second == edges.size()) {
        open.pop_back();
      } else if (const HeapGraph::Edge edge = edges[open.back().second++];
                 edge.retains() && numbers_[edge.target] == kNoHeapNode) {
        discover(edge.target, number);
      }
    }
  }

  // By node.
  std::vector<HeapNode> nearest_dominators(const Dominators& references) {
    const auto count = static_cast<std::uint32_t>(discovered.size());
    semis_.resize(count);
    std::iota(semis_.begin(), semis_.end(), 0);
    best_ = semis_;
    // Until a node's dominator is known, its entry links the nodes that have one semidominator.
    std::vector<std::uint32_t> dominators(count), first_waiting(count, kNoHeapNode);
    for (std::uint32_t number = count; number-- > 0;) {
      for (std::uint32_t each = first_waiting[number]; each != kNoHeapNode;) {
        const std::uint32_t best = best_above(each, number);
        each = std::exchange(dominators[each], semis_[best] < semis_[each] ? best : number);
      }
      if (number == 0) break;
      for (const HeapNode referrer : references.referrers(discovered[number])) {
        if (numbers_[referrer] == kNoHeapNode) continue;
        semis_[number] = std::min(semis_[number], semis_[best_above(numbers_[referrer], number)]);
      }
      dominators[number] = std::exchange(first_waiting[semis_[number]], number);
    }
    for (std::uint32_t number = 1; number < count; ++number) {
      if (dominators[number] != semis_[number]) dominators[number] = dominators[dominators[number]];
      numbers_[discovered[number]] = discovered[dominators[number]];
    }
    return std::move(numbers_);
  }

  std::vector<HeapNode> discovered;  // By number.

 private:
  // Among `number` and its ancestors that come after `done`, the one with the least semidominator.
  std::uint32_t best_above(std::uint32_t number, std::uint32_t done) {
    if (number <= done) return number;
    for (std::uint32_t each = number; ancestors_[each] > done; each = ancestors_[each]) {
      chain_.push_back(each);
    }
    for (; !chain_.empty(); chain_.pop_back()) {
      const std::uint32_t each = chain_.back(), above = ancestors_[each];
      if (semis_[best_[above]] < semis_[best_[each]]) best_[each] = best_[above];
      ancestors_[each] = ancestors_[above];
    }
    return best_[number];
  }

  std::vector<std::uint32_t> numbers_;  // By node.
  std::vector<std::uint32_t> ancestors_, semis_, best_, chain_;
};

}  // namespace

Dominators::Dominators(const HeapGraph& graph) {
  list_referrers(graph);
  std::vector<HeapNode> discovered;
  {
    DominatorSearch search(graph);
    parents_ = search.nearest_dominators(*this);
    discovered = std::move(search.discovered);
  }
  arrange(graph, discovered);
}

void Dominators::list_referrers(const HeapGraph& graph) {
  first_referrers_.resize(graph.nodes.size() + 1);
  for (const HeapGraph::Edge& edge : graph.edges) {
    if (edge.retains()) ++first_referrers_[edge.target];
  }
  std::partial_sum(first_referrers_.begin(), first_referrers_.end(), first_referrers_.begin());
  referrers_.resize(first_referrers_.back());
  // Each entry is now the end of its list. Filling from the back moves it to the start.
  for (auto node = static_cast<HeapNode>(graph.nodes.size()); node-- > 0;) {
    for (const HeapGraph::Edge& edge : graph.edges_of(node)) {
      if (edge.retains()) referrers_[--first_referrers_[edge.target]] = node;
    }
  }
}

// A dominator is discovered before all that it dominates.
void Dominators::arrange(const HeapGraph& graph, const std::vector<HeapNode>& discovered) {
  retained_bytes.resize(graph.nodes.size());
  extents_.resize(graph.nodes.size());
  positions_.resize(graph.nodes.size());
  for (auto each = discovered.rbegin(); each != discovered.rend(); ++each) {
    retained_bytes[*each] += static_cast<std::int64_t>(graph.nodes[*each].size);
    ++extents_[*each];
    if (*each == 0) break;
    const HeapNode above = parents_[*each];
    positions_[*each] = 1 + extents_[above];  // From its parent's, for now.
    retained_bytes[above] += retained_bytes[*each];
    extents_[above] += extents_[*each];
  }
  order_.resize(discovered.size());
  for (const HeapNode node : std::span(discovered).subspan(1)) {
    positions_[node] += positions_[parents_[node]];
    order_[positions_[node]] = node;
  }
}

std::vector<HeapNode> Dominators::children(HeapNode node) const {
  std::vector<HeapNode> found;
  const std::span<const HeapNode> all = retained(node);
  for (std::size_t at = 1; at < all.size(); at += extents_[all[at]]) found.push_back(all[at]);
  return found;
}

}  // namespace perilune::profiler
