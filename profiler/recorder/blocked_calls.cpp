#include "profiler/recorder/blocked_calls.h"

#include <algorithm>

#include "profiler/analysis/unfinished.h"

namespace perilune::profiler {
namespace {

BlockedStack add_functions(const PeekedStack& peeked, Profile& increment) {
  BlockedStack stack;
  std::vector<Function>& functions = increment.functions;
  for (const PeekedFrame& frame : peeked) {
    FunctionId id = frame.id;
    if (id < FunctionId::FirstDefined || index_of(id) >= functions.size()) {
      id =
          static_cast<FunctionId>(std::ranges::find(functions, frame.function) - functions.begin());
      if (index_of(id) == functions.size()) functions.push_back(frame.function);
    }
    stack.functions.push_back(id);
    if (stack.where.line == 0 && frame.line != 0) stack.where = {id, frame.line};
  }
  std::ranges::reverse(stack.functions);
  return stack;
}

// A call that was under way at that moment has either ended, with a sample, or is still blocked.
std::vector<FunctionId> stack_at(Nanoseconds moment, const BlockedStack& blocked,
                                 const Profile& increment) {
  for (const Event& event : increment.events) {
    if (event.kind != EventKind::Sample || event.timestamp_ns < moment) continue;
    const bool covers = event.timestamp_ns - event.value <= moment;
    return covers ? increment.tree.stack(event.stack) : std::vector<FunctionId>();
  }
  return blocked.functions;
}

}  // namespace

void name_blocked_calls(const PeekedStack& peeked, Profile& increment) {
  const BlockedStack blocked = add_functions(peeked, increment);
  for (Frame& frame : increment.frames.kept) {
    const Nanoseconds time = frame.marked ? 0 : take_unfinished_call(frame.tree);
    if (time == 0) continue;
    add_unfinished_call(frame.tree, time,
                        stack_at(frame.start_ns + frame.duration_ns, blocked, increment));
  }
  if (blocked.functions.empty()) return;
  if (increment.stretch.unfinished_ns > 0) increment.unfinished_stack = blocked;
  add_unfinished_call(increment, WorkerId{}, take_unfinished_call(increment), blocked);
}

}  // namespace perilune::profiler
