// Mode `trace`: times every call, by moving a cursor through the tree.
//
// Each coroutine has a stack of its open calls. Probes name a frame by its position, and end all
// frames at or above it, so errors and tail calls need no special case. The common cases are in
// quick_probes.h, and all the others here.
#pragma once

#include <span>

#include "profiler/core/stack_walk.h"
#include "profiler/engine/store/coroutine.h"
#include "profiler/engine/store/store.h"

namespace perilune::profiler {

class Tracer {
 public:
  explicit Tracer(Store& store) : store_(store), cursor_(store.cursor) {}

  // For a new profile.
  void clear();
  void set_cost(const ProbeCost& cost);
  // Scales the costs by a new reading of a ProbeGauge. They must have a pace.
  void follow_pace(double pace);
  [[nodiscard]] Nanoseconds at_pace(Nanoseconds measured_cost) const {
    return ((measured_cost * scale_) + (kUnitScale / 2)) >> kScaleBits;
  }
  [[nodiscard]] const ProbeCost& cost() const { return cursor_.cost; }

  void enter(FunctionId function, StackPosition position, bool is_tail_call) noexcept;
  void exit(StackPosition position) noexcept;
  void enter_zone(FunctionId function, ZoneToken token, bool is_recorded) noexcept;
  void exit_zone(Coroutine& coroutine, ZoneToken token) noexcept;
  void exit_zone(ZoneToken token) noexcept {
    if (cursor_.running != nullptr) exit_zone(*cursor_.running, token);
  }

  // Charges the time up to `now`.
  void charge(Nanoseconds now, Nanoseconds probe_cost) noexcept;
  // The time since the last charge was the profiler's own.
  void skip_to(Nanoseconds now) { cursor_.last = now; }
  // For a probe that reads no clock.
  void deduct(Nanoseconds probe_cost) { cursor_.node.own()->correction -= probe_cost; }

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
  [[nodiscard]] CallTree::Node& cursor() const { return *cursor_.node.get(); }
  [[nodiscard]] Nanoseconds traced() const { return cursor_.traced; }
  [[nodiscard]] Nanoseconds last_charge() const { return cursor_.last; }

 private:
  static constexpr int kScaleBits = 10;
  static constexpr std::int64_t kUnitScale = 1 << kScaleBits;

  void enter_carefully(FunctionId function, StackPosition position, bool is_tail_call) noexcept;
  void exit_carefully(StackPosition position) noexcept;

  TracedCall* push(FunctionId function, std::uint32_t key, std::uint32_t flags) noexcept;
  void push_zone(FunctionId function, ZoneToken token, std::uint32_t flags) noexcept;
  void pop_top();
  void unwind(std::uint32_t key) noexcept;
  void record_enter(EventKind kind, const TracedCall& frame);
  void record_exit(const TracedCall& frame, Nanoseconds now);
  void load(Coroutine* coroutine);
  [[nodiscard]] std::uint32_t depth() const {
    return static_cast<std::uint32_t>(cursor_.top - cursor_.bottom);
  }

  Store& store_;
  TraceCursor& cursor_;
  std::int64_t scale_ = kUnitScale;
  ProbeCost measured_cost_;
  TracedCall no_frame_;  // The top while no coroutine runs.
};

}  // namespace perilune::profiler
