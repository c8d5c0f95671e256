// Where `trace` stands: the running coroutine's open calls, and the time charged so far.
//
// These are the steps that the quick probes and the Tracer share. Each probe charges the time since
// the last, less the probe's own cost, to the frame on top. The sum of those charges is the traced
// time, the clock that all durations are read from.
#pragma once

#include <algorithm>

#include "profiler/core/runtime.h"
#include "profiler/engine/store/coroutine.h"
#include "profiler/engine/store/thinning.h"

namespace perilune::profiler {

struct TraceCursor {
  // Clock readings scatter around a probe's cost. Carrying this much of it over to the next charge
  // evens that out without a negative time, and without letting a cost that is set too high eat
  // later work.
  static constexpr Nanoseconds kMostUndeducted = 256;

  TracedCall* top = nullptr;
  TracedCall* last_slot = nullptr;
  Relaxed<CallTree::Node*> node;  // The top frame's.
  Relaxed<Nanoseconds> last;      // When time was last charged.
  Relaxed<Nanoseconds> traced;
  Nanoseconds time_suspended = 0;  // The running coroutine's.
  Coroutine* running = nullptr;
  TracedCall* bottom = nullptr;
  Thinning calls;
  ProbeCost cost;  // At the present pace.

  // For a frame whose node the tree has noted. Returns the traced time.
  [[gnu::always_inline]] Nanoseconds charge(const TracedCall& frame, Nanoseconds now,
                                            Nanoseconds probe_cost) {
    CallTree::Node& to = *frame.node;
    const Nanoseconds due = now - last.own() - probe_cost + to.correction;
    last = now;
    const Nanoseconds shortfall = due & (due >> 63);
    const Nanoseconds time = due - shortfall;
    to.correction = std::max(shortfall, -kMostUndeducted);
    to.self[index_of(Weight::Time)] += time;
    frame.entry->self_ns += time;
    const Nanoseconds sum = traced.own() + time;
    traced = sum;
    return sum;
  }

  // A function's total runs while any active coroutine holds it.
  [[gnu::always_inline]] void hold(TracedCall& frame, Nanoseconds at) const {
    FunctionEntry& entry = *frame.entry;
    Coroutine* const outer = frame.outer_holder = entry.holder.own();
    entry.holder = running;
    if (outer == nullptr) entry.active_since = at;
  }
  [[gnu::always_inline]] static void let_go(const TracedCall& frame, Nanoseconds at) {
    FunctionEntry& entry = *frame.entry;
    Coroutine* const outer = frame.outer_holder;
    entry.holder = outer;
    if (outer == nullptr) entry.total_ns += at - entry.active_since.own();
  }

  // A push is these two steps. `frame` is just above the top; it has its flags by the second.
  [[gnu::always_inline]] void step_up(TracedCall& frame, CallTree::Node& its_node,
                                      FunctionEntry& entry) {
    top = &frame;
    frame.node = &its_node;
    frame.entry = &entry;
    node = &its_node;
  }
  [[gnu::always_inline]] void begin(TracedCall& frame, Nanoseconds at) const {
    frame.start = at - time_suspended;
    if (frame.entry->holder.own() == running) return;
    (&frame)[-1].node->correction -= cost.outermost;
    frame.flags |= TracedCall::kFirst;
    frame.outer_first = running->trace.innermost_first;
    running->trace.innermost_first = static_cast<std::uint32_t>(&frame - bottom);
    hold(frame, at);
  }

  [[gnu::always_inline]] static void note_duration(FunctionEntry& entry, Nanoseconds duration) {
    if (duration < entry.min_ns.own()) [[unlikely]]
      entry.min_ns = duration;
    if (duration > entry.max_ns.own()) [[unlikely]]
      entry.max_ns = duration;
  }

  // Ends `frame`, which is the top, at traced time `at`.
  [[gnu::always_inline]] void pop(TracedCall& frame, Nanoseconds at, bool is_timed) {
    if (is_timed) note_duration(*frame.entry, at - time_suspended - frame.start);
    if (frame.has(TracedCall::kFirst)) {
      running->trace.innermost_first = frame.outer_first;
      let_go(frame, at);
    }
    top = &frame - 1;
    node = (&frame - 1)->node;
  }
};

}  // namespace perilune::profiler
