#include "profiler/heap/retained_tree.h"

#include <algorithm>
#include <map>

namespace perilune::profiler {
namespace {

constexpr std::int64_t kSmallestGroup = 2000;  // One part in this many.
constexpr int kDeepestGroup = 48;

// A name's label, or 0 and a class.
using GroupKey = std::pair<std::uint32_t, HeapClasses::Id>;

struct Members {
  GroupKey key{};
  std::vector<HeapNode> nodes{};
  std::int64_t bytes = 0;
  std::uint32_t parent = 0;
  int depth = 0;

  bool operator<(const Members& other) const { return bytes < other.bytes; }
};

class Grouper {
 public:
  explicit Grouper(const HeapAnalysis& heap)
      : heap_(heap), least_(1 + (heap.total_bytes() / kSmallestGroup)) {}

  // The groups that `holders` retain, except for those that are too small.
  [[nodiscard]] std::vector<Members> under(const Members& holders) const {
    std::vector<HeapNode> children;
    HashMap<std::uint32_t, std::int64_t> bytes_by_label;
    for (std::vector<HeapNode> open = holders.nodes; !open.empty();) {
      const HeapNode holder = open.back();
      open.pop_back();
      for (const HeapNode child : heap_.dominators.children(holder)) {
        const std::uint32_t label = label_of(child);
        if (is_passed_through(child) || (label != 0 && label == holders.key.first)) {
          open.push_back(child);
        } else {
          children.push_back(child);
          bytes_by_label[label] += heap_.dominators.retained_bytes[child];
        }
      }
    }
    std::map<GroupKey, Members> groups;
    for (const HeapNode child : children) {
      // The keys of a cache are data, and would give each entry a group of its own.
      const std::uint32_t label = label_of(child);
      const bool is_named = label != 0 && bytes_by_label[label] >= least_ * kNamedAbove;
      Members& group = groups[is_named ? GroupKey(label, 0) : GroupKey(0, heap_.classes.of(child))];
      group.nodes.push_back(child);
      group.bytes += heap_.dominators.retained_bytes[child];
    }
    std::vector<Members> large;
    for (auto& [key, group] : groups) {
      if (group.bytes >= least_) large.emplace_back(std::move(group)).key = key;
    }
    return large;
  }

 private:
  static constexpr std::int64_t kNamedAbove = 4;

  [[nodiscard]] bool is_passed_through(HeapNode node) const {
    const ObjectKind kind = heap_.graph.nodes[node].kind;
    return !heap_.graph.is_object(node) || kind == ObjectKind::Upvalue ||
           heap_.paths.is_origin(node);
  }

  [[nodiscard]] std::uint32_t label_of(HeapNode node) const {
    if (heap_.paths.last_edge(node).kind == EdgeKind::Content) {
      node = heap_.paths.last_step(node).from;
    }
    if (node == 0) return 0;
    const HeapGraph::Edge& edge = heap_.paths.last_edge(node);
    return has_name(edge.kind) && edge.kind != EdgeKind::Entry ? edge.label : 0;
  }

  const HeapAnalysis& heap_;
  const std::int64_t least_;
};

}  // namespace

std::vector<RetainedGroup> retained_tree(const HeapAnalysis& heap, std::size_t limit) {
  const Grouper grouper(heap);
  std::vector<RetainedGroup> tree;
  std::vector<Members> waiting{{.nodes = {0}, .bytes = heap.total_bytes()}};
  while (!waiting.empty() && tree.size() < limit) {
    std::ranges::pop_heap(waiting, std::less());
    const Members group = std::move(waiting.back());
    waiting.pop_back();
    const auto [label, of_class] = group.key;
    tree.push_back({
        .parent = group.parent,
        .name = tree.empty() ? "(all)"
                : label != 0 ? std::string(heap.graph.names[label])
                             : heap.classes.names()[of_class],
        .count = std::ssize(group.nodes),
        .retained_bytes = group.bytes,
        .largest = std::ranges::max(
            group.nodes, {}, [&](HeapNode node) { return heap.dominators.retained_bytes[node]; }),
    });
    if (group.depth == kDeepestGroup) continue;
    for (Members& child : grouper.under(group)) {
      child.parent = static_cast<std::uint32_t>(tree.size() - 1);
      child.depth = group.depth + 1;
      waiting.push_back(std::move(child));
      std::ranges::push_heap(waiting, std::less());
    }
  }
  return tree;
}

}  // namespace perilune::profiler
