// The text of `perilune-attach --stacks`, for one state.
#pragma once

#include "profiler/engine/peeked_stack.h"

namespace perilune::profiler {

struct ListedThread {
  enum class Status : std::uint8_t { Running, Resuming, Suspended };

  bool is_main = false;
  Status status = Status::Suspended;
  PeekedStack stack{};  // Every frame has its description.
};

// Suspended coroutines with the same stack are listed once, with their number.
std::string list_stacks(const std::vector<ListedThread>& threads);

}  // namespace perilune::profiler
