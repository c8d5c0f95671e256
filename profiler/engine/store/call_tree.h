// The flame tree while it is being collected: a node for each distinct stack.
//
// It is bounded in two ways. A stack of over kMaxDepth frames keeps its outermost and innermost,
// with "(truncated)" between. Once the tree is nearly full, new stacks end in a "(truncated)" node,
// for which the rest of the capacity is kept.
//
// Nodes never move. `mutex` is taken to add one, and another thread holds it to read.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "profiler/core/hash_table.h"
#include "profiler/core/profile.h"
#include "profiler/engine/store/losses.h"
#include "profiler/engine/store/relaxed.h"
#include "profiler/system/locks.h"

namespace perilune::profiler {

class CallTree {
 public:
  static constexpr std::size_t kMaxDepth = 1000;
  // Few, because each distinct run of innermost frames takes that many nodes.
  static constexpr std::size_t kInnerFrames = 32;
  static constexpr std::size_t kOuterFrames = kMaxDepth - 1 - kInnerFrames;

  static constexpr auto kNoFunction = static_cast<FunctionId>(UINT32_MAX);

  struct Node {
    FunctionId function = FunctionId::Root;
    NodeId id = NodeId::Root;
    // A loop calls the same functions in the same order, so the child that was last entered and
    // the sibling that last followed it nearly always spare a hash lookup. Neither is ever null.
    Node* last_child = nullptr;
    Node* successor = nullptr;
    Nanoseconds correction = 0;  // Added at its next charge: mostly cost not yet taken out.
    // Its function if it has changed since `forget_changes`, or that has never been called. So one
    // comparison tells a probe both that this is the right node and that it may add to it.
    FunctionId noted_as = kNoFunction;
    std::uint16_t depth = 0;
    std::array<Relaxed<std::int64_t>, kWeightCount> self{};
    Node* parent = nullptr;
    Relaxed<std::uint32_t> peak{};  // See `peaks`.

    [[nodiscard]] bool is_noted() const { return noted_as != kNoFunction; }
  };

  CallTree(Mutex& mutex, Losses& losses);

  // Leaves only the root. The caller holds the mutex.
  void clear(std::size_t capacity);

  [[nodiscard]] Weights weights_of(const Node& node) const;

  // How often the heap has reached a new peak. A node's bytes at the peak are copied from its live
  // bytes only when those first change afterwards, and the node then notes which peak that was.
  Relaxed<std::uint32_t> peaks;

  Node& root() { return nodes_.front(); }
  [[nodiscard]] std::size_t size() const { return children_.size() + 1; }
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }

  // The node for `parent`'s stack with a call of `function` on top, within the bounds.
  Node& descend(Node& parent, FunctionId function) noexcept {
    Node* child = nullptr;
    return predict<&Node::function>(parent, function, child) ? *child
                                                             : find_descendant(parent, function);
  }

  // Looks for a child whose `kName` is `function` without a lookup.
  template <FunctionId Node::* kName>
  [[gnu::always_inline]] static bool predict(Node& parent, FunctionId function, Node*& child) {
    child = parent.last_child;
    if (child->*kName == function) [[likely]]
      return true;
    child = child->successor;
    if (child->*kName != function) return false;
    parent.last_child = child;
    return true;
  }

  // Has `predict` find that child next. False if there is none.
  bool expect(Node& parent, FunctionId function) noexcept;

  // Comes before any change to a node's weights, but for the live ones.
  void note(Node& node) {
    if (!node.is_noted()) [[unlikely]] {
      note_change(node);
    }
  }
  void add(Node& node, Weight weight, std::int64_t amount) {
    note(node);
    node.self[index_of(weight)] += amount;
    std::uint32_t& revision = revisions_[index_of(node.id)];
    __atomic_store_n(&revision, revision + 1, __ATOMIC_RELEASE);
  }
  // Moves with each `add` to the node of this index.
  [[nodiscard]] std::uint32_t revision(std::size_t index) const {
    return __atomic_load_n(&revisions_[index], __ATOMIC_ACQUIRE);
  }
  // Moves with each `clear`.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  // These two are for the program's thread. Their cost follows the number of nodes that changed.
  template <typename Visit>
  void for_each_change(Visit visit) const {
    for (const Node* node : changes_) visit(*node);
    for (std::size_t index = old_nodes_; index < nodes_.size(); ++index) visit(nodes_[index]);
  }
  void forget_changes();

 private:
  static std::uint64_t key_of(const Node& parent, FunctionId function) {
    return (index_of(parent.id) << 32) | index_of(function);
  }

  Node& note_last_child(Node& parent, Node& child);
  Node& find_descendant(Node& parent, FunctionId function) noexcept;
  Node* find_or_add(Node& parent, FunctionId function, std::size_t limit) noexcept;
  Node& child_or_overflow(Node& parent, FunctionId function) noexcept;
  Node& slide(Node& deepest, FunctionId function) noexcept;
  void note_change(Node& node) noexcept;

  Mutex& mutex_;
  Losses& losses_;
  std::size_t capacity_ = 0;  // The root is not counted.
  Node no_child_{.function = kNoFunction, .successor = &no_child_};
  std::deque<Node> nodes_;
  std::vector<std::uint32_t> revisions_;  // At least one for each node.
  std::uint64_t generation_ = 0;
  HashMap<std::uint64_t, Node*> children_;
  HashMap<std::uint64_t, Node*> slides_;
  std::vector<Node*> changes_;
  std::size_t old_nodes_ = 0;  // Later nodes are new since `forget_changes`.
};

}  // namespace perilune::profiler
