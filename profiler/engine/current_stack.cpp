#include "profiler/engine/current_stack.h"

#include <algorithm>
#include <utility>

namespace perilune::profiler {
namespace {

// A frame takes about 10 ns to walk, so whole walks take about 1% of the time.
constexpr Nanoseconds kWaitPerFrameWalked = 1000;

}  // namespace

void CurrentStack::clear() {
  outer_frames_.clear();
  path_length_ = 0;
}

void CurrentStack::find() noexcept {
  const bool whole = outer_frames_.empty() || store_.clock.now() >= next_whole_walk_;
  walk_.run({.entries = whole ? SIZE_MAX : CallTree::kMaxDepth + 1,
             .seeks_own_line = store_.has_open_zones ? &store_.functions : nullptr});
  if (!is_deep()) {
    outer_frames_.clear();
  } else if (walk_.is_complete()) {
    try {
      remember_outer_frames();
    } catch (const std::bad_alloc&) {
      store_.losses.note(Loss::Memory);
    }
  }
}

void CurrentStack::remember_outer_frames() {
  const auto& entries = walk_.entries();
  outer_frames_.resize(CallTree::kOuterFrames);
  for (std::size_t i = 0; i < outer_frames_.size(); ++i) {
    outer_frames_[i] = entries[entries.size() - 1 - i].function;
  }
  next_whole_walk_ =
      store_.clock.now() + (static_cast<Nanoseconds>(entries.size()) * kWaitPerFrameWalked);
  deep_functions_.clear();
  ++serial_;
  for (std::size_t i = CallTree::kInnerFrames; i < entries.size(); ++i) {
    FunctionEntry& entry = store_.functions[entries[i].function];
    if (std::exchange(entry.last_sample, serial_) != serial_) deep_functions_.push_back(entry.id);
  }
}

CallTree::Node& CurrentStack::node() noexcept {
  CallTree::Node* node = &store_.tree.root();
  std::size_t depth = 0;
  const auto descend = [&](FunctionId function) {
    if (depth == path_.size()) {
      node = &store_.tree.descend(*node, function);
      return;
    }
    const bool known =
        depth < path_length_ && path_[depth]->function == function && path_[depth]->parent == node;
    if (!known) path_[depth] = &store_.tree.descend(*node, function);
    node = path_[depth++];
  };
  std::size_t inner = walk_.entries().size();
  if (is_deep()) {
    for (const FunctionId function : outer_frames_) descend(function);
    descend(FunctionId::Truncated);
    inner = CallTree::kInnerFrames;
  }
  while (inner > 0) descend(walk_.entries()[--inner].function);
  path_length_ = depth;
  return *node;
}

FunctionId CurrentStack::leaf() const {
  return walk_.entries().empty() ? FunctionId::Root : walk_.entries().front().function;
}

FunctionId CurrentStack::innermost_call() const {
  for (const StackWalk::Entry& entry : walk_.entries()) {
    if (entry.zone == ZoneToken::None || entry.function == FunctionId::Compiler) {
      return entry.function;
    }
  }
  return FunctionId::Root;
}

void CurrentStack::add_to_total(FunctionId function, Times times) {
  FunctionEntry& entry = store_.functions[function];
  if (std::exchange(entry.last_sample, serial_) == serial_) return;
  entry.total_ns += times.wall;
  entry.cpu_total_ns += times.cpu;
}

void CurrentStack::add_to_totals(const CallTree::Node& leaf, std::size_t depth, Times times) {
  ++serial_;
  for (const CallTree::Node* node = &leaf; node->depth > depth; node = node->parent) {
    add_to_total(node->function, times);
  }
}

void CurrentStack::add_to_totals(Times times) {
  ++serial_;
  const auto& entries = walk_.entries();
  const std::size_t walked = std::min(entries.size(), CallTree::kMaxDepth + 1);
  for (std::size_t i = 0; i < walked; ++i) add_to_total(entries[i].function, times);
  if (!is_deep()) return;
  for (const FunctionId function : deep_functions_) add_to_total(function, times);
}

}  // namespace perilune::profiler
