// The program's stack at one moment, found at a bounded cost, for time or memory to be charged to.
//
// To reach the outermost frames of a very deep stack means walking all of it. That is done only so
// often as keeps it a small share of the time; in between, they are taken to be the same as before.
#pragma once

#include <array>
#include <vector>

#include "profiler/core/stack_walk.h"
#include "profiler/engine/store/store.h"

namespace perilune::profiler {

class CurrentStack {
 public:
  CurrentStack(Store& store, StackWalk& walk) : store_(store), walk_(walk) {}

  // Forgets the nodes of a tree that has been cleared.
  void clear();
  // Walks the stack. The functions below describe what this last found.
  void find() noexcept;

  // Adds it to the tree.
  CallTree::Node& node() noexcept;
  // The root if it is empty.
  [[nodiscard]] FunctionId leaf() const;
  // The same, passing over the program's zones.
  [[nodiscard]] FunctionId innermost_call() const;
  [[nodiscard]] SourceLine where() const { return walk_.where(); }
  // Adds to the total of each function on it, once.
  void add_to_totals(Times times);
  // The same for the frames of another stack that are deeper than `depth`.
  void add_to_totals(const CallTree::Node& leaf, std::size_t depth, Times times);

 private:
  static constexpr std::size_t kRememberedDepth = 128;

  [[nodiscard]] bool is_deep() const { return walk_.entries().size() > CallTree::kMaxDepth; }
  void remember_outer_frames();
  void add_to_total(FunctionId function, Times times);

  Store& store_;
  StackWalk& walk_;
  std::uint64_t serial_ = 0;

  // From the last whole walk, while the stack stays deep.
  std::vector<FunctionId> outer_frames_;  // Outermost first.
  std::vector<FunctionId> deep_functions_;
  Nanoseconds next_whole_walk_ = 0;

  // The last stack's nodes, outermost first. The next stack mostly starts the same.
  std::array<CallTree::Node*, kRememberedDepth> path_{};
  std::size_t path_length_ = 0;
};

}  // namespace perilune::profiler
