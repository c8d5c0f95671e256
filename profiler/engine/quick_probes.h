// The common cases of `trace`'s enter and exit. They call nothing, so an interpreter can inline
// them into handlers that have no stack frame. Each returns false, having charged nothing, where
// the Tracer has to do the work.
#pragma once

#include "profiler/engine/store/store.h"

namespace perilune::profiler {

// A caller that knows the clock to count cycles passes `&ProfileClock::now_by_cycles`.
using ReadClock = Nanoseconds (ProfileClock::*)() const;

inline EventRing::Subject subject_of(const CallTree::Node& node) {
  return EventRing::subject(EventKind::FunctionEnter, node.function, node.id);
}

// `function` may be `FunctionId::None`, for one that has no id yet.
template <ReadClock kNow>
[[gnu::always_inline]] inline bool enter_quickly(Store& store, FunctionId function,
                                                 StackPosition position) {
  TraceCursor& cursor = store.cursor;
  TracedCall& top = *cursor.top;
  CallTree::Node& caller = *top.node;
  CallTree::Node* node = nullptr;
  const std::uint32_t key = TracedCall::key_of(position);
  if (&top == cursor.last_slot || top.key >= key) [[unlikely]]
    return false;
  TracedCall& frame = (&top)[1];
  frame.key = key;
  if (!caller.is_noted() || !store.ring.has_straight_run() ||
      !CallTree::predict<&CallTree::Node::noted_as>(caller, function, node)) [[unlikely]]
    return false;

  // In this order, few values are live at once, and no register has to be saved.
  node->self[index_of(Weight::Calls)] += 1;
  cursor.step_up(frame, *node, store.functions[function]);
  const Nanoseconds now = (store.clock.*kNow)();
  if (cursor.calls.keeps()) [[likely]] {
    frame.flags = TracedCall::kRecorded;
    frame.raw_start = now;
    store.ring.push_enter(now, subject_of(*frame.node), frame.entry->captures);
  } else {
    frame.flags = 0;
  }
  cursor.begin(frame, cursor.charge(top, now, cursor.cost.enter));
  return true;
}

template <ReadClock kNow>
[[gnu::always_inline]] inline bool exit_quickly(Store& store, StackPosition position) {
  TraceCursor& cursor = store.cursor;
  TracedCall& top = *cursor.top;
  CallTree::Node& node = *top.node;
  if (top.key != TracedCall::key_of(position) || !node.is_noted() || !store.ring.has_straight_run())
      [[unlikely]]
    return false;

  const Nanoseconds now = (store.clock.*kNow)();
  if (top.has(TracedCall::kRecorded)) [[likely]] {
    store.ring.push_exit(now, subject_of(node), top.raw_start);
  }
  cursor.pop(top, cursor.charge(top, now, cursor.cost.exit), true);
  return true;
}

}  // namespace perilune::profiler
