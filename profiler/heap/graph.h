// The objects and references of heap snapshots, in flat arrays: a heap has millions of each.
#pragma once

#include <span>

#include "profiler/core/hash_table.h"
#include "profiler/heap/records.h"

namespace perilune::profiler {

// An index into HeapGraph::nodes.
using HeapNode = std::uint32_t;
inline constexpr HeapNode kNoHeapNode = UINT32_MAX;

struct HeapPlace {
  std::string_view source{};
  std::string_view path{};  // As in Function.
  std::uint32_t line = 0;
};

struct HeapGraph {
  struct Node {
    std::uint64_t size = 0;
    std::uint32_t first_edge = 0;
    std::uint32_t name = 0;  // A string's start, or a function's label.
    std::uint32_t place = 0;
    ObjectKind kind = ObjectKind::Root;
    bool is_allocation_site = false;  // Otherwise `place` is where it is defined.
  };
  struct Edge {
    Edge() = default;
    Edge(HeapNode to, EdgeKind of_kind, std::uint32_t labelled)
        : target(to), label(labelled), kind(of_kind) {}

    HeapNode target;
    std::uint32_t label : kLabelBits;
    EdgeKind kind : 32 - kLabelBits;

    [[nodiscard]] bool retains() const { return kind != EdgeKind::Weak; }
  };

  // The snapshots must be stored ones, and outlive it. They may hold any bytes. What can't be read
  // is left out, and `is_whole` says so.
  explicit HeapGraph(std::span<const HeapSnapshotPointer> read);

  [[nodiscard]] std::span<const Edge> edges_of(HeapNode node) const {
    const std::size_t end = node + 1 < nodes.size() ? nodes[node + 1].first_edge : edges.size();
    return {edges.data() + nodes[node].first_edge, edges.data() + end};
  }
  [[nodiscard]] bool is_object(HeapNode node) const {
    return nodes[node].kind != ObjectKind::Root && nodes[node].kind != ObjectKind::Frame;
  }
  // Null if it has none, or if that is no object.
  [[nodiscard]] const Edge* field(HeapNode table, std::string_view name) const;

  std::vector<Node> nodes;  // The first holds the root of each snapshot.
  std::vector<Edge> edges;
  // Entry 0 of these two means none. Edges have equal names exactly when they have equal labels.
  std::vector<std::string_view> names{""};
  std::vector<HeapPlace> places{{}};
  // What an object with an allocation site stands for, where only some have one.
  HashMap<HeapNode, std::uint64_t> sampled_bytes;
  std::uint64_t heap_bytes = 0;
  bool sizes_are_estimates = false;
  bool is_whole = true;
};

// "table", "coroutine" and so on.
std::string_view object_kind_name(ObjectKind kind);

}  // namespace perilune::profiler
