#include "profiler/heap/holders.h"

#include <algorithm>

#include "profiler/heap/sharing.h"

namespace perilune::profiler {
namespace {

// A list may go through a wrapper or a closure between two of its links.
constexpr int kStepsBetweenLinks = 4;
// So many parts of about one size are the items of a collection, whatever their keys are.
constexpr std::ptrdiff_t kFewestItems = 4;

bool is_named(const HeapGraph::Edge& edge) {
  return edge.kind != EdgeKind::Item && edge.kind != EdgeKind::Entry && edge.kind != EdgeKind::Key;
}

}  // namespace

HeapNode HolderSearch::heaviest_child(HeapNode node) const {
  const std::vector<HeapNode> children = dominators_.children(node);
  if (children.empty()) return kNoHeapNode;
  return std::ranges::max(children, {}, [this](HeapNode child) { return weights_[child]; });
}

// The step to its heaviest part comes twice more on the way down. Once could be `data.user.data`.
bool HolderSearch::is_link(HeapNode node) const {
  HeapNode below = heaviest_child(node);
  if (below == kNoHeapNode || paths_.is_origin(node)) return false;
  const HeapGraph::Edge& step = paths_.last_edge(below);
  if (step.kind == EdgeKind::Content || step.kind == EdgeKind::Frame) return false;
  int repeats = 0;
  for (int steps = 0; steps < 2 * kStepsBetweenLinks && below != kNoHeapNode; ++steps) {
    repeats += std::ranges::any_of(graph_.edges_of(below), [&](const HeapGraph::Edge& edge) {
      return edge.kind == step.kind && edge.label == step.label &&
             dominators_.parent(edge.target) == below;
    });
    below = heaviest_child(below);
  }
  return repeats >= 2;
}

bool HolderSearch::is_explained_by(HeapNode node, std::span<const HeapNode> children) const {
  if (paths_.is_origin(node)) return true;
  const std::int64_t whole = weights_[node];
  std::int64_t heaviest = 0, in_named_parts = 0;
  for (const HeapNode child : children) {
    if (graph_.nodes[child].kind >= ObjectKind::Code) continue;
    heaviest = std::max(heaviest, weights_[child]);
    if (weights_[child] >= whole / 10 && is_named(paths_.last_edge(child))) {
      in_named_parts += weights_[child];
    }
  }
  const bool has_items = graph_.nodes[node].kind == ObjectKind::Table &&
                         std::ranges::count_if(children, [&](HeapNode child) {
                           return weights_[child] >= heaviest / 2;
                         }) >= kFewestItems;
  const bool has_parts =
      heaviest >= whole - (whole / 5) || (in_named_parts >= whole / 2 && !has_items);
  if (has_parts) return !is_link(node);
  // Two of its fields may hold the same objects, as a list and an index of it do.
  if (is_link(node)) return false;
  const std::vector<Holding> shared =
      shared_holdings(graph_, dominators_, node, children, weights_, whole / 2);
  return !shared.empty() && std::ranges::none_of(shared.front().holders, [&](HeapNode holder) {
    return !is_named(paths_.last_edge(holder)) ||
           std::ranges::count(shared.front().members, holder) != 0;
  });
}

std::vector<Holding> HolderSearch::find(std::int64_t least) const {
  std::vector<Holding> found;
  for (std::vector<HeapNode> open{0}; !open.empty();) {
    const HeapNode node = open.back();
    open.pop_back();
    std::vector<HeapNode> children = dominators_.children(node);
    if (!is_explained_by(node, children)) {
      found.push_back({Holding::Kind::Whole, {node}, {node}, weights_[node]});
      continue;
    }
    std::int64_t rest = weights_[node];
    std::vector<HeapNode> listed;
    for (const HeapNode child : children) {
      if (weights_[child] < least) continue;
      open.push_back(child);
      listed.push_back(child);
      rest -= weights_[child];
    }
    if (rest < least) continue;
    for (Holding& shared : shared_holdings(graph_, dominators_, node, children, weights_, least)) {
      rest -= shared.weight;
      listed.insert(listed.end(), shared.members.begin(), shared.members.end());
      found.push_back(std::move(shared));
    }
    if (rest < least) continue;
    std::ranges::sort(listed);
    std::erase_if(children,
                  [&](HeapNode child) { return std::ranges::binary_search(listed, child); });
    found.push_back({Holding::Kind::Rest, {node}, std::move(children), rest});
  }
  std::ranges::sort(
      found, {}, [](const Holding& each) { return std::pair(-each.weight, each.holders.front()); });
  return found;
}

}  // namespace perilune::profiler
