#include "profiler/core/tracer.h"

#include <algorithm>
#include <cmath>

namespace perilune::profiler {
namespace {

constexpr std::size_t kFirstTraceFrames = 4;
// Clock readings scatter around a probe's cost. Carrying this much debt evens that out without a
// negative time, and without letting a cost that is set too high eat later work.
constexpr Nanoseconds kMostDebt = 256;

}  // namespace

void Tracer::clear() {
  no_frame_ = {.node = &ledger_.tree.root(), .entry = &ledger_.functions[FunctionId::Root]};
  load(nullptr);
  last_ = traced_ = 0;
  calls_.reset(ledger_.config);
}

void Tracer::set_cost(const ProbeCost& cost) {
  cost_ = measured_cost_ = cost;
  scale_ = kUnitScale;
}

void Tracer::follow_pace(double pace) {
  // Readings scatter, and a few are interrupted, so each has a bounded say.
  const double last = cost_.pace;
  const double smoothed = last + ((std::min(pace, 2 * last) - last) / 3);
  scale_ = std::llround(smoothed / measured_cost_.pace * kUnitScale);
  // A call's two costs are rounded as one.
  const Nanoseconds exit = at_pace(measured_cost_.exit);
  cost_ = {.enter = at_pace(measured_cost_.enter + measured_cost_.exit) - exit,
           .exit = exit,
           .allocation = at_pace(measured_cost_.allocation),
           .task_switch = at_pace(measured_cost_.task_switch),
           .pace = smoothed};
}

void Tracer::load(Coroutine* coroutine) {
  running_ = coroutine;
  top_ = bottom_ = last_slot_ = &no_frame_;
  if (coroutine != nullptr) {
    bottom_ = coroutine->trace.frames.data();
    top_ = bottom_ + coroutine->trace.top;
    last_slot_ = &coroutine->trace.frames.back();
  }
  cursor_ = top_->node;
}

[[gnu::always_inline]] inline void Tracer::record(EventKind kind, FunctionId function, NodeId stack,
                                                  Nanoseconds now, std::int64_t value) {
  ledger_.ring.push(
      {.timestamp_ns = now, .value = value, .function = function, .stack = stack, .kind = kind});
}

// For a node whose change the tree has noted. Returns the traced time.
[[gnu::always_inline]] inline Nanoseconds Tracer::charge_noted(TraceFrame& top, Nanoseconds now,
                                                               Nanoseconds probe_cost) {
  CallTree::Node& node = *top.node;
  FunctionEntry& entry = *top.entry;
  const Nanoseconds due = now - last_ - probe_cost + node.probe_debt;
  const Nanoseconds time = std::max<Nanoseconds>(due, 0);
  const Nanoseconds traced = traced_ + time;
  node.probe_debt = std::max(due - time, -kMostDebt);
  node.self[index_of(Weight::Time)] += time;
  entry.self_ns += time;
  traced_ = traced;
  last_ = now;
  return traced;
}

void Tracer::charge(Nanoseconds now, Nanoseconds probe_cost) noexcept {
  ledger_.tree.add(*top_->node, Weight::Time, 0);
  charge_noted(*top_, now, probe_cost);
}

// A function's total runs while any active coroutine holds it.
[[gnu::always_inline]] inline void Tracer::hold(TraceFrame& frame, Nanoseconds traced) {
  FunctionEntry& entry = *frame.entry;
  Coroutine* const outer = frame.outer_holder = entry.holder;
  entry.holder = running_;
  if (outer == nullptr) entry.active_since = traced;
}

[[gnu::always_inline]] inline void Tracer::let_go(const TraceFrame& frame, Nanoseconds traced) {
  FunctionEntry& entry = *frame.entry;
  Coroutine* const outer = frame.outer_holder;
  entry.holder = outer;
  if (outer == nullptr) entry.total_ns += traced - entry.active_since;
}

[[gnu::always_inline]] inline TraceFrame& Tracer::push(TraceFrame& top, CallTree::Node& node,
                                                       FunctionId function, std::uint32_t key,
                                                       Nanoseconds traced) {
  TraceFrame& frame = (&top)[1];
  Coroutine* const running = running_;
  FunctionEntry& entry = ledger_.functions[function];
  top_ = &frame;
  frame.node = &node;
  frame.entry = &entry;
  frame.key = key;
  frame.start = traced - running->trace.time_suspended;
  frame.is_timed = frame.is_recorded = false;
  frame.is_first = entry.holder != running;
  if (frame.is_first) {
    frame.outer_first = running->trace.innermost_first;
    running->trace.innermost_first = static_cast<std::uint32_t>(&frame - bottom_);
    hold(frame, traced);
  }
  cursor_ = &node;
  return frame;
}

[[gnu::always_inline]] inline void Tracer::pop(TraceFrame& frame, EventKind exit_kind,
                                               Nanoseconds now, Nanoseconds traced) {
  FunctionEntry& entry = *frame.entry;
  TraceStack& stack = running_->trace;
  top_ = &frame - 1;
  cursor_ = (&frame - 1)->node;
  if (frame.is_timed) {
    const Nanoseconds duration = traced - stack.time_suspended - frame.start;
    if (duration < entry.min_ns) [[unlikely]]
      entry.min_ns = duration;
    if (duration > entry.max_ns) [[unlikely]]
      entry.max_ns = duration;
  }
  if (frame.is_first) {
    stack.innermost_first = frame.outer_first;
    let_go(frame, traced);
  }
  if (frame.is_recorded) record(exit_kind, entry.id, frame.node->id, now, now - frame.raw_start);
}

void Tracer::pop_top() {
  pop(*top_, is_zone(*top_) ? EventKind::ZoneExit : EventKind::FunctionExit, last_, traced_);
}

// For a node whose change the tree has noted.
[[gnu::always_inline]] inline void Tracer::begin_call(TraceFrame& frame, bool is_tail_call,
                                                      Nanoseconds now) {
  CallTree::Node& node = *frame.node;
  const FunctionEntry& entry = *frame.entry;
  frame.is_timed = true;
  node.self[index_of(Weight::Calls)] += 1;
  if (!calls_.keeps()) return;
  const FunctionId function = entry.id;
  const NodeId stack = node.id;
  frame.is_recorded = true;
  frame.raw_start = now;
  if (is_tail_call) record(EventKind::TailCall, function, stack, now, 0);
  record(EventKind::FunctionEnter, function, stack, now, 0);
  if (entry.captures) record(EventKind::ClosureApplied, function, stack, now, 0);
}

void Tracer::enter(FunctionId function, StackPosition position, bool is_tail_call) noexcept {
  TraceFrame& top = *top_;
  if (!ledger_.timeline.counts_cycles() || !top.node->changed || is_tail_call ||
      top.key >= key_of(position) || &top == last_slot_) [[unlikely]] {
    return enter_carefully(function, position, is_tail_call);
  }
  const Nanoseconds now = ledger_.timeline.now_by_cycles();
  const Nanoseconds traced = charge_noted(top, now, cost_.enter);
  CallTree::Node* node = CallTree::predicted_child(*top.node, function);
  if (node == nullptr || !node->changed) [[unlikely]] {
    return enter_unpredicted(function, position, false);
  }
  begin_call(push(top, *node, function, key_of(position), traced), false, now);
}

void Tracer::exit(StackPosition position) noexcept {
  TraceFrame& top = *top_;
  if (!ledger_.timeline.counts_cycles() || !top.node->changed || top.key != key_of(position))
      [[unlikely]] {
    return exit_carefully(position);
  }
  const Nanoseconds now = ledger_.timeline.now_by_cycles();
  pop(top, EventKind::FunctionExit, now, charge_noted(top, now, cost_.exit));
}

[[gnu::noinline]] void Tracer::exit_carefully(StackPosition position) noexcept {
  charge(ledger_.timeline.now(), cost_.exit);
  const std::ptrdiff_t depth = top_ - bottom_;
  unwind(key_of(position));
  if (depth - (top_ - bottom_) <= 1) return;
  // A probe's cost covers one frame, and an error ends any number.
  skip_to(ledger_.timeline.now());
  add_debt(cost_.exit / 2);
}

[[gnu::noinline]] void Tracer::enter_carefully(FunctionId function, StackPosition position,
                                               bool is_tail_call) noexcept {
  charge(ledger_.timeline.now(), cost_.enter);
  if (top_->key >= key_of(position)) unwind(key_of(position));
  enter_unpredicted(function, position, is_tail_call);
}

[[gnu::noinline]] void Tracer::enter_unpredicted(FunctionId function, StackPosition position,
                                                 bool is_tail_call) noexcept {
  const std::size_t nodes = ledger_.tree.size();
  if (TraceFrame* frame = push_anywhere(function, key_of(position))) {
    ledger_.tree.add(*frame->node, Weight::Calls, 0);
    begin_call(*frame, is_tail_call, last_);
  }
  // Adding a node takes much longer than the probe's cost.
  if (ledger_.tree.size() != nodes) skip_to(ledger_.timeline.now());
}

TraceFrame* Tracer::push_anywhere(FunctionId function, std::uint32_t key) noexcept {
  if (running_ == nullptr) return nullptr;
  if (top_ == last_slot_) {
    TraceStack& stack = running_->trace;
    stack.top = static_cast<std::uint32_t>(top_ - bottom_);
    try {
      stack.frames.resize(2 * stack.frames.size());
    } catch (const std::bad_alloc&) {
      ledger_.losses.note(Loss::Memory);
      return nullptr;
    }
    load(running_);
  }
  return &push(*top_, ledger_.tree.descend(*top_->node, function), function, key, traced_);
}

void Tracer::push_zone(FunctionId function, ZoneToken token, bool is_timed,
                       bool is_recorded) noexcept {
  TraceFrame* frame = push_anywhere(function, (top_->key & ~kCarefulKey) | kZoneKey);
  if (frame == nullptr) return;
  frame->zone = token;
  frame->is_timed = is_timed;
  frame->is_recorded = is_recorded;
  frame->raw_start = last_;
  if (is_recorded) record(EventKind::ZoneEnter, function, frame->node->id, last_, 0);
}

// Zones that are still open outlive the calls that end, and stand on what remains.
[[gnu::noinline]] void Tracer::unwind(std::uint32_t key) noexcept {
  const TraceFrame* const old_top = top_;
  while (top_ != bottom_ && top_->key >= key) pop_top();
  pop_closed_zones();
  for (const TraceFrame* ended = top_ + 1; ended <= old_top; ++ended) {
    if (!is_zone(*ended) || ended->zone == ZoneToken::None) continue;
    const TraceFrame zone = *ended;
    push_zone(zone.entry->id, zone.zone, zone.is_timed, zone.is_recorded);
    top_->start = zone.start;
  }
}

void Tracer::pop_closed_zones() {
  while (is_zone(*top_) && top_->zone == ZoneToken::None) pop_top();
}

void Tracer::enter_zone(FunctionId function, ZoneToken token, bool is_recorded) noexcept {
  push_zone(function, token, is_recorded, is_recorded);
  if (is_recorded) ledger_.tree.add(cursor(), Weight::Calls, 1);
}

void Tracer::exit_zone(Coroutine& coroutine, ZoneToken token) noexcept {
  if (!coroutine.trace.is_current) return;
  TraceFrame* const bottom = coroutine.trace.frames.data();
  TraceFrame* const top = &coroutine == running_ ? top_ : bottom + coroutine.trace.top;
  for (TraceFrame* frame = top; frame != bottom; --frame) {
    if (!is_zone(*frame) || frame->zone != token) continue;
    frame->zone = ZoneToken::None;
    if (frame != top) frame[1].key |= kCarefulKey;
    break;
  }
  pop_closed_zones();
}

bool Tracer::resume(Coroutine& coroutine) noexcept {
  TraceStack& stack = coroutine.trace;
  try {
    if (stack.frames.empty()) stack.frames.resize(kFirstTraceFrames);
  } catch (const std::bad_alloc&) {
    ledger_.losses.note(Loss::Memory);
    return false;
  }
  if (running_ != nullptr) running_->trace.top = static_cast<std::uint32_t>(top_ - bottom_);
  TraceFrame* const frames = stack.frames.data();
  frames[0].entry = top_->entry;
  if (frames[0].node != top_->node) {
    frames[0].node = top_->node;
    for (std::uint32_t i = 1; i <= stack.top; ++i) {
      frames[i].node = &ledger_.tree.descend(*frames[i - 1].node, frames[i].entry->id);
    }
  }
  stack.time_suspended += traced_ - stack.suspended_at;
  load(&coroutine);
  for (auto i = stack.innermost_first; i != 0; i = frames[i].outer_first) hold(frames[i], traced_);
  pop_closed_zones();
  return true;
}

void Tracer::suspend(Coroutine* resumer) noexcept {
  TraceStack& stack = running_->trace;
  for (auto i = stack.innermost_first; i != 0; i = bottom_[i].outer_first)
    let_go(bottom_[i], traced_);
  stack.top = static_cast<std::uint32_t>(top_ - bottom_);
  stack.suspended_at = traced_;
  load(resumer);
}

void Tracer::rebuild(std::span<const StackWalk::Entry> entries) noexcept {
  running_->trace.is_current = true;
  for (std::size_t i = entries.size(); i-- > 0;) {
    if (entries[i].zone != ZoneToken::None) {
      push_zone(entries[i].function, entries[i].zone, false, false);
    } else {
      push_anywhere(entries[i].function, key_of(entries[i].position));
    }
  }
}

void Tracer::end_frames() noexcept {
  while (top_ != bottom_) pop_top();
  running_->trace.is_current = false;
}

bool Tracer::has_recorded_frames(const Coroutine& coroutine) {
  for (std::uint32_t i = coroutine.trace.top; i != 0; --i) {
    if (coroutine.trace.frames[i].is_recorded) return true;
  }
  return false;
}

void Tracer::end_suspended_frames(Coroutine& coroutine, Nanoseconds now) noexcept {
  TraceStack& stack = coroutine.trace;
  for (; stack.top != 0; --stack.top) {
    const TraceFrame& frame = stack.frames[stack.top];
    if (frame.is_timed) {
      const Nanoseconds duration = stack.suspended_at - stack.time_suspended - frame.start;
      frame.entry->min_ns = std::min(frame.entry->min_ns.get(), duration);
      frame.entry->max_ns = std::max(frame.entry->max_ns.get(), duration);
    }
    if (!frame.is_recorded) continue;
    record(is_zone(frame) ? EventKind::ZoneExit : EventKind::FunctionExit, frame.entry->id,
           frame.node->id, now, now - frame.raw_start);
  }
  stack.innermost_first = 0;
  stack.is_current = false;
}

}  // namespace perilune::profiler
