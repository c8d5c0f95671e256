#include "profiler/engine/store/call_tree.h"

#include <algorithm>

namespace perilune::profiler {

Weights CallTree::weights_of(const Node& node) const {
  Weights result;
  for (std::size_t i = 0; i < kWeightCount; ++i) result.values[i] = node.self[i];
  if (node.peak != peaks) result[Weight::PeakBytes] = result[Weight::LiveBytes];
  return result;
}

CallTree::CallTree(Mutex& mutex, Losses& losses) : mutex_(mutex), losses_(losses), nodes_(1) {
  clear(0);
}

void CallTree::clear(std::size_t capacity) {
  capacity_ = capacity;
  ++generation_;
  nodes_.resize(1);
  revisions_.assign(1, 0);
  root() = {.last_child = &no_child_, .noted_as = FunctionId::Root};
  children_ = {};
  slides_ = {};
  changes_.clear();
  old_nodes_ = 0;
}

CallTree::Node* CallTree::find_or_add(Node& parent, FunctionId function,
                                      std::size_t limit) noexcept {
  const std::uint64_t key = key_of(parent, function);
  if (const auto found = children_.find(key); found != children_.end()) return found->second;
  if (size() > limit) {
    losses_.note(Loss::Nodes);
    return nullptr;
  }
  try {
    children_.make_room();
    const std::lock_guard lock(mutex_);
    revisions_.push_back(0);
    nodes_.push_back({.function = function,
                      .id = static_cast<NodeId>(nodes_.size()),
                      .last_child = &no_child_,
                      .noted_as = function,
                      .depth = static_cast<std::uint16_t>(parent.depth + 1),
                      .parent = &parent});
  } catch (const std::bad_alloc&) {
    losses_.note(Loss::Memory);
    capacity_ = 0;
    return nullptr;
  }
  Node& node = nodes_.back();
  node.successor = &node;
  children_.try_emplace(key, &node);
  return &node;
}

CallTree::Node& CallTree::note_last_child(Node& parent, Node& child) {
  if (parent.last_child != &no_child_) parent.last_child->successor = &child;
  return *(parent.last_child = &child);
}

bool CallTree::expect(Node& parent, FunctionId function) noexcept {
  if (Node* child = nullptr; predict<&Node::function>(parent, function, child)) return true;
  const auto found = children_.find(key_of(parent, function));
  if (found == children_.end()) return false;
  note_last_child(parent, *found->second);
  return true;
}

CallTree::Node& CallTree::child_or_overflow(Node& parent, FunctionId function) noexcept {
  const std::size_t kept_back = std::min(capacity_, (capacity_ / 16) + 1);
  if (Node* child = find_or_add(parent, function, capacity_ - kept_back)) {
    return note_last_child(parent, *child);
  }
  if (parent.function == FunctionId::Truncated) return parent;
  for (Node* node = &parent; node != nullptr; node = node->parent) {
    // The very last node is for the root, which every search reaches.
    const std::size_t limit = node->parent == nullptr || capacity_ == 0 ? capacity_ : capacity_ - 1;
    if (Node* overflow = find_or_add(*node, FunctionId::Truncated, limit)) return *overflow;
  }
  return parent;
}

CallTree::Node& CallTree::find_descendant(Node& parent, FunctionId function) noexcept {
  return parent.depth < kMaxDepth ? child_or_overflow(parent, function) : slide(parent, function);
}

// The innermost frames move up by one, which makes room for the new call.
CallTree::Node& CallTree::slide(Node& deepest, FunctionId function) noexcept {
  const std::uint64_t key = key_of(deepest, function);
  if (const auto found = slides_.find(key); found != slides_.end()) return *found->second;

  std::array<FunctionId, kInnerFrames> inner{function};
  Node* node = &deepest;
  for (std::size_t i = 1; i < kInnerFrames; ++i, node = node->parent) inner[i] = node->function;
  while (node->depth > kOuterFrames) node = node->parent;
  node = &child_or_overflow(*node, FunctionId::Truncated);
  for (std::size_t i = kInnerFrames; i-- > 0;) node = &child_or_overflow(*node, inner[i]);
  try {
    if (slides_.size() >= capacity_) return *node;
    slides_.try_emplace(key, node);
  } catch (const std::bad_alloc&) {
    losses_.note(Loss::Memory);
  }
  return *node;
}

void CallTree::note_change(Node& node) noexcept {
  try {
    changes_.push_back(&node);
    node.noted_as = node.function;
  } catch (const std::bad_alloc&) {
    losses_.note(Loss::Memory);
  }
}

void CallTree::forget_changes() {
  for (Node* node : changes_) node->noted_as = kNoFunction;
  changes_.clear();
  for (; old_nodes_ < nodes_.size(); ++old_nodes_) nodes_[old_nodes_].noted_as = kNoFunction;
}

}  // namespace perilune::profiler
