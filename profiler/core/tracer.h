// Mode `trace`: times every call, by moving a cursor through the tree.
//
// Each coroutine has a stack of its open calls. Probes name a frame by its position, and end all
// frames at or above it, so errors and tail calls need no special case. Each probe charges the time
// since the last, less the probe's own cost, to the frame on top. The sum of those charges is the
// traced time, the clock that all durations here are read from.
#pragma once

#include <span>

#include "profiler/core/coroutine.h"
#include "profiler/core/ledger.h"
#include "profiler/core/stack_walk.h"

namespace perilune::profiler {

class Tracer {
 public:
  explicit Tracer(Ledger& ledger) : ledger_(ledger) {}

  // For a new profile.
  void clear();
  void set_cost(const ProbeCost& cost);
  // Scales the costs by a new reading of a ProbeGauge. They must have a pace.
  void follow_pace(double pace);
  [[nodiscard]] Nanoseconds at_pace(Nanoseconds measured_cost) const {
    return ((measured_cost * scale_) + (kUnitScale / 2)) >> kScaleBits;
  }
  [[nodiscard]] const ProbeCost& cost() const { return cost_; }

  void enter(FunctionId function, StackPosition position, bool is_tail_call) noexcept;
  void exit(StackPosition position) noexcept;
  void enter_zone(FunctionId function, ZoneToken token, bool is_recorded) noexcept;
  void exit_zone(Coroutine& coroutine, ZoneToken token) noexcept;
  void exit_zone(ZoneToken token) noexcept {
    if (running_ != nullptr) exit_zone(*running_, token);
  }

  // Charges the time up to `now`.
  void charge(Nanoseconds now, Nanoseconds probe_cost) noexcept;
  // The time since the last charge was the profiler's own.
  void skip_to(Nanoseconds now) { last_ = now; }
  // For a probe that reads no clock.
  void add_debt(Nanoseconds probe_cost) { cursor_.get()->probe_debt -= probe_cost; }

  // Puts `coroutine` on top of the running one. False if there is no memory for that.
  bool resume(Coroutine& coroutine) noexcept;
  // Goes back to the running one's resumer.
  void suspend(Coroutine* resumer) noexcept;
  // Ends the zones on top that were closed while another coroutine ran.
  void pop_closed_zones();
  // Gives the coroutine just resumed the frames that it has. They are listed innermost first.
  void rebuild(std::span<const StackWalk::Entry> entries) noexcept;
  // Ends the running coroutine's frames.
  void end_frames() noexcept;
  // Ends the frames of one that is suspended. They must be rebuilt if it runs again.
  void end_suspended_frames(Coroutine& coroutine, Nanoseconds now) noexcept;
  static bool has_recorded_frames(const Coroutine& coroutine);

  // Any thread may call these.
  [[nodiscard]] CallTree::Node& cursor() const { return *cursor_.get(); }
  [[nodiscard]] Nanoseconds traced() const { return traced_; }
  [[nodiscard]] Nanoseconds last_charge() const { return last_; }

 private:
  static constexpr int kScaleBits = 10;
  static constexpr std::int64_t kUnitScale = 1 << kScaleBits;
  // A call's key is four times its position. A zone's is that of the call it stands on, plus
  // kZoneKey. kCarefulKey marks a call whose exit uncovers a zone that was closed beneath it.
  static constexpr std::uint32_t kCarefulKey = 1;
  static constexpr std::uint32_t kZoneKey = 2;
  static std::uint32_t key_of(StackPosition position) { return position * 4; }
  static bool is_zone(const TraceFrame& frame) { return (frame.key & kZoneKey) != 0; }

  // The common cases of `enter` and `exit` call nothing, so they need no stack frame. Each hands
  // what it can't do to a careful version.
  Nanoseconds charge_noted(TraceFrame& top, Nanoseconds now, Nanoseconds probe_cost);
  TraceFrame& push(TraceFrame& top, CallTree::Node& node, FunctionId function, std::uint32_t key,
                   Nanoseconds traced);
  void begin_call(TraceFrame& frame, bool is_tail_call, Nanoseconds now);
  void pop(TraceFrame& frame, EventKind exit_kind, Nanoseconds now, Nanoseconds traced);
  void enter_unpredicted(FunctionId function, StackPosition position, bool is_tail_call) noexcept;
  void enter_carefully(FunctionId function, StackPosition position, bool is_tail_call) noexcept;
  void exit_carefully(StackPosition position) noexcept;

  TraceFrame* push_anywhere(FunctionId function, std::uint32_t key) noexcept;
  void push_zone(FunctionId function, ZoneToken token, bool is_timed, bool is_recorded) noexcept;
  void pop_top();
  void unwind(std::uint32_t key) noexcept;
  void hold(TraceFrame& frame, Nanoseconds traced);
  static void let_go(const TraceFrame& frame, Nanoseconds traced);
  void record(EventKind kind, FunctionId function, NodeId stack, Nanoseconds now,
              std::int64_t value);
  void load(Coroutine* coroutine);

  Ledger& ledger_;
  TraceFrame* top_ = &no_frame_;
  TraceFrame* last_slot_ = &no_frame_;
  TraceFrame* bottom_ = &no_frame_;
  Relaxed<CallTree::Node*> cursor_;
  Relaxed<Nanoseconds> last_;
  Relaxed<Nanoseconds> traced_;
  Coroutine* running_ = nullptr;
  ProbeCost cost_;  // At the present pace.
  Thinning calls_;
  std::int64_t scale_ = kUnitScale;
  ProbeCost measured_cost_;
  TraceFrame no_frame_;  // The top while no coroutine runs.
};

}  // namespace perilune::profiler
