#include "profiler/engine/tracer.h"

#include <algorithm>
#include <cmath>

#include "profiler/engine/quick_probes.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kFirstTracedCalls = 4;

// The quick exit takes the function that it records from the node.
void place(TracedCall& frame, CallTree::Node& node) {
  frame.node = &node;
  if (node.function != frame.entry->id) frame.key |= TracedCall::kCarefulKey;
}

}  // namespace

void Tracer::clear() {
  no_frame_ = {.node = &store_.tree.root(), .entry = &store_.functions[FunctionId::Root]};
  load(nullptr);
  cursor_.last = cursor_.traced = 0;
  cursor_.calls.reset(store_.config);
}

void Tracer::set_cost(const ProbeCost& cost) {
  cursor_.cost = measured_cost_ = cost;
  scale_ = kUnitScale;
}

void Tracer::follow_pace(double pace) {
  // Readings scatter, and a few are interrupted, so each has a bounded say.
  const double last = cost().pace;
  const double smoothed = last + ((std::min(pace, 2 * last) - last) / 3);
  scale_ = std::llround(smoothed / measured_cost_.pace * kUnitScale);
  // A call's costs are rounded as one.
  const ProbeCost& measured = measured_cost_;
  const Nanoseconds exit = at_pace(measured.exit);
  const Nanoseconds call = at_pace(measured.enter + measured.exit);
  cursor_.cost = {.enter = call - exit,
                  .exit = exit,
                  .allocation = at_pace(measured.allocation),
                  .task_switch = at_pace(measured.task_switch),
                  .pace = smoothed,
                  .outermost = at_pace(measured.enter + measured.exit + measured.outermost) - call};
}

void Tracer::load(Coroutine* coroutine) {
  cursor_.running = coroutine;
  cursor_.top = cursor_.bottom = cursor_.last_slot = &no_frame_;
  if (coroutine != nullptr) {
    TraceStack& stack = coroutine->trace;
    cursor_.bottom = stack.frames.data();
    cursor_.top = cursor_.bottom + stack.top;
    cursor_.last_slot = &stack.frames.back();
    cursor_.time_suspended = stack.time_suspended;
  }
  cursor_.node = cursor_.top->node;
}

[[gnu::always_inline]] inline void Tracer::record_enter(EventKind kind, const TracedCall& frame) {
  store_.ring.push({.timestamp_ns = frame.raw_start,
                    .function = frame.entry->id,
                    .stack = frame.node->id,
                    .kind = kind});
}

void Tracer::record_exit(const TracedCall& frame, Nanoseconds now) {
  if (!frame.has(TracedCall::kRecorded)) return;
  store_.ring.push({.timestamp_ns = now,
                    .value = now - frame.raw_start,
                    .function = frame.entry->id,
                    .stack = frame.node->id,
                    .kind = frame.is_zone() ? EventKind::ZoneExit : EventKind::FunctionExit});
}

void Tracer::charge(Nanoseconds now, Nanoseconds probe_cost) noexcept {
  const TracedCall& top = *cursor_.top;
  store_.tree.note(*top.node);
  cursor_.charge(top, now, probe_cost);
}

void Tracer::pop_top() {
  TracedCall& top = *cursor_.top;
  cursor_.pop(top, cursor_.traced, !top.has(TracedCall::kUntimed));
  record_exit(top, cursor_.last);
}

void Tracer::enter(FunctionId function, StackPosition position, bool is_tail_call) noexcept {
  if (is_tail_call || !store_.tree.expect(*cursor_.top->node, function) ||
      !enter_quickly<&ProfileClock::now>(store_, function, position)) {
    enter_carefully(function, position, is_tail_call);
  }
}

void Tracer::exit(StackPosition position) noexcept {
  if (!exit_quickly<&ProfileClock::now>(store_, position)) [[unlikely]] {
    exit_carefully(position);
  }
}

[[gnu::noinline]] void Tracer::exit_carefully(StackPosition position) noexcept {
  charge(store_.clock.now(), cost().exit);
  const std::uint32_t old_depth = depth();
  const std::uint32_t key = TracedCall::key_of(position);
  // What a caller paid above half of a call's cost was for the end of an exit that never came.
  const Nanoseconds refund = std::max<Nanoseconds>(cost().enter - cost().exit, 0) / 2;
  for (TracedCall* frame = cursor_.top; frame != cursor_.bottom && (--frame)->key >= key;) {
    frame->node->correction += refund;
  }
  unwind(key);
  if (depth() + 1 >= old_depth) return;
  // A probe's cost covers one frame, and an error ends any number.
  skip_to(store_.clock.now());
  deduct(cost().exit / 2);
}

[[gnu::noinline]] void Tracer::enter_carefully(FunctionId function, StackPosition position,
                                               bool is_tail_call) noexcept {
  charge(store_.clock.now(), cost().enter);
  const std::uint32_t key = TracedCall::key_of(position);
  if (cursor_.top->key >= key) unwind(key);
  const std::size_t nodes = store_.tree.size();
  if (TracedCall* frame = push(function, key, 0)) {
    store_.tree.add(*frame->node, Weight::Calls, 1);
    if (cursor_.calls.keeps()) {
      frame->flags |= TracedCall::kRecorded;
      if (is_tail_call) record_enter(EventKind::TailCall, *frame);
      record_enter(EventKind::FunctionEnter, *frame);
      if (frame->entry->captures) record_enter(EventKind::ClosureApplied, *frame);
    }
  }
  // Adding a node takes much longer than the probe's cost.
  if (store_.tree.size() != nodes) skip_to(store_.clock.now());
}

TracedCall* Tracer::push(FunctionId function, std::uint32_t key, std::uint32_t flags) noexcept {
  if (cursor_.running == nullptr) return nullptr;
  if (cursor_.top == cursor_.last_slot) {
    TraceStack& stack = cursor_.running->trace;
    stack.top = depth();
    try {
      stack.frames.resize(2 * stack.frames.size());
    } catch (const std::bad_alloc&) {
      store_.losses.note(Loss::Memory);
      return nullptr;
    }
    load(cursor_.running);
  }
  CallTree::Node& node = store_.tree.descend(*cursor_.top->node, function);
  TracedCall& frame = cursor_.top[1];
  frame.key = key;
  frame.flags = flags;
  frame.raw_start = cursor_.last;
  cursor_.step_up(frame, node, store_.functions[function]);
  cursor_.begin(frame, cursor_.traced);
  place(frame, node);
  return &frame;
}

void Tracer::push_zone(FunctionId function, ZoneToken token, std::uint32_t flags) noexcept {
  const std::uint32_t key = (cursor_.top->key & ~TracedCall::kCarefulKey) | TracedCall::kZoneKey;
  TracedCall* frame = push(function, key, flags);
  if (frame == nullptr) return;
  frame->zone = token;
  if (frame->has(TracedCall::kRecorded)) record_enter(EventKind::ZoneEnter, *frame);
}

// Zones that are still open outlive the calls that end, and stand on what remains.
[[gnu::noinline]] void Tracer::unwind(std::uint32_t key) noexcept {
  const TracedCall* const old_top = cursor_.top;
  while (cursor_.top != cursor_.bottom && cursor_.top->key >= key) pop_top();
  pop_closed_zones();
  for (const TracedCall* ended = cursor_.top + 1; ended <= old_top; ++ended) {
    if (!ended->is_zone() || ended->zone == ZoneToken::None) continue;
    const TracedCall zone = *ended;
    push_zone(zone.entry->id, zone.zone, zone.flags & ~TracedCall::kFirst);
    cursor_.top->start = zone.start;
  }
}

void Tracer::pop_closed_zones() {
  while (cursor_.top->is_zone() && cursor_.top->zone == ZoneToken::None) pop_top();
}

void Tracer::enter_zone(FunctionId function, ZoneToken token, bool is_recorded) noexcept {
  push_zone(function, token, is_recorded ? TracedCall::kRecorded : TracedCall::kUntimed);
  if (is_recorded) store_.tree.add(cursor(), Weight::Calls, 1);
}

void Tracer::exit_zone(Coroutine& coroutine, ZoneToken token) noexcept {
  if (!coroutine.trace.is_current) return;
  TracedCall* const bottom = coroutine.trace.frames.data();
  TracedCall* const top =
      &coroutine == cursor_.running ? cursor_.top : bottom + coroutine.trace.top;
  for (TracedCall* frame = top; frame != bottom; --frame) {
    if (!frame->is_zone() || frame->zone != token) continue;
    frame->zone = ZoneToken::None;
    if (frame != top) frame[1].key |= TracedCall::kCarefulKey;
    break;
  }
  pop_closed_zones();
}

bool Tracer::resume(Coroutine& coroutine) noexcept {
  TraceStack& stack = coroutine.trace;
  try {
    if (stack.frames.empty()) stack.frames.resize(kFirstTracedCalls);
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
    return false;
  }
  if (cursor_.running != nullptr) cursor_.running->trace.top = depth();
  TracedCall* const frames = stack.frames.data();
  frames[0].entry = cursor_.top->entry;
  if (frames[0].node != cursor_.top->node) {
    frames[0].node = cursor_.top->node;
    for (std::uint32_t i = 1; i <= stack.top; ++i) {
      place(frames[i], store_.tree.descend(*frames[i - 1].node, frames[i].entry->id));
    }
  }
  const Nanoseconds now = cursor_.traced;
  stack.time_suspended += now - stack.suspended_at;
  load(&coroutine);
  for (auto i = stack.innermost_first; i != 0; i = frames[i].outer_first) {
    cursor_.hold(frames[i], now);
  }
  pop_closed_zones();
  return true;
}

void Tracer::suspend(Coroutine* resumer) noexcept {
  TraceStack& stack = cursor_.running->trace;
  stack.top = depth();
  stack.suspended_at = cursor_.traced;
  for (auto i = stack.innermost_first; i != 0; i = stack.frames[i].outer_first) {
    TraceCursor::let_go(stack.frames[i], stack.suspended_at);
  }
  load(resumer);
}

void Tracer::rebuild(std::span<const StackWalk::Entry> entries) noexcept {
  cursor_.running->trace.is_current = true;
  for (std::size_t i = entries.size(); i-- > 0;) {
    if (entries[i].zone != ZoneToken::None) {
      push_zone(entries[i].function, entries[i].zone, TracedCall::kUntimed);
    } else {
      push(entries[i].function, TracedCall::key_of(entries[i].position) | TracedCall::kCarefulKey,
           TracedCall::kUntimed);
    }
  }
}

void Tracer::end_frames() noexcept {
  while (cursor_.top != cursor_.bottom) pop_top();
  cursor_.running->trace.is_current = false;
}

bool Tracer::has_recorded_frames(const Coroutine& coroutine) {
  for (std::uint32_t i = coroutine.trace.top; i != 0; --i) {
    if (coroutine.trace.frames[i].has(TracedCall::kRecorded)) return true;
  }
  return false;
}

void Tracer::end_suspended_frames(Coroutine& coroutine, Nanoseconds now) noexcept {
  TraceStack& stack = coroutine.trace;
  for (; stack.top != 0; --stack.top) {
    const TracedCall& frame = stack.frames[stack.top];
    if (!frame.has(TracedCall::kUntimed)) {
      TraceCursor::note_duration(*frame.entry,
                                 stack.suspended_at - stack.time_suspended - frame.start);
    }
    record_exit(frame, now);
  }
  stack.innermost_first = 0;
  stack.is_current = false;
}

}  // namespace perilune::profiler
