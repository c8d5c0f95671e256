// A profiler for one runtime: probes go in, and snapshots come out.
//
// It is called from the thread that runs the program, except where a function says otherwise.
// Probes never throw: when memory runs out they lose detail, and the profile gets a warning.
//
// What a runtime does in each mode, while `collecting`:
//
//   metrics   begin_gc_pause, end_gc_pause
//   sample    and take_sample when asked to; allocated, when its gap has passed; zones
//   count     and adds to the call and site counters; switch_to; the event probes
//   trace     and enter, exit
//
// examples/calculator shows all of it in a small interpreter.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "profiler/core/call_counter.h"
#include "profiler/core/clock.h"
#include "profiler/core/config.h"
#include "profiler/core/profile.h"
#include "profiler/core/runtime.h"
#include "profiler/core/stack_walk.h"

namespace perilune::profiler {

struct Setup {
  std::string program{};
  std::vector<std::string> allocation_types{};  // By TypeId.
  std::vector<std::string> gc_phases{};
  // With a clock there is no ticker thread, and no probe cost: its owner calls `tick`.
  const Clock* clock = nullptr;
  // The figures that the runtime knows less well than the mode would, or not at all.
  std::vector<std::pair<Figure, Accuracy>> limits{};
  std::string vm{};  // Its name, for reports.
};

class Profiler {
 public:
  // It starts disabled.
  static std::unique_ptr<Profiler> create(Runtime& runtime, Setup setup);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  virtual ~Profiler() = default;

  // Begins a fresh profile. Fails if one is running, or the settings are not valid.
  virtual absl::Status start(const Config& config) = 0;
  // The data stays readable until the next start.
  virtual void stop() = 0;
  virtual void pause() = 0;
  virtual void resume() = 0;
  // Drops the data, and goes on as it was.
  virtual void reset() = 0;

  // Started and not stopped.
  [[nodiscard]] virtual bool running() const = 0;
  [[nodiscard]] virtual bool paused() const = 0;
  // Running, not paused, and not inside `OwnWork`.
  [[nodiscard]] virtual bool collecting() const = 0;
  [[nodiscard]] virtual bool collecting(Mode least) const = 0;
  [[nodiscard]] virtual const Config& config() const = 0;

  // While one exists, time does not count. The stack must be the same at its end as at its start.
  class OwnWork {
   public:
    explicit OwnWork(Profiler& profiler) : profiler_(profiler) { profiler.begin_own_work(); }
    OwnWork(const OwnWork&) = delete;
    ~OwnWork() { profiler_.end_own_work(); }

   private:
    Profiler& profiler_;
  };

  // Includes the calls that are still open.
  virtual Profile snapshot() = 0;
  // From any thread, even while the program sits in one long call, which then shows as
  // "(unfinished call)".
  [[nodiscard]] virtual Profile snapshot_from_outside() const = 0;

  // Ids, counters and coroutines stay valid across profiles, so a runtime may cache them.

  virtual FunctionId define(const Function& function) noexcept = 0;
  virtual FunctionId define_zone(std::string_view name) noexcept = 0;
  // The caller is the root for a call that a host makes.
  virtual CallCounter& call_counter(FunctionId caller, FunctionId callee,
                                    bool is_tail_call) noexcept = 0;
  virtual AllocationCounter& site_counter(FunctionId function, SourceLine where,
                                          TypeId type) noexcept = 0;
  virtual Coroutine& main_coroutine() = 0;
  // Null if there is no memory for it.
  virtual Coroutine* create_coroutine(FunctionId body) noexcept = 0;
  virtual void name_coroutine(Coroutine& coroutine, std::string_view name) noexcept = 0;
  virtual void release_coroutine(Coroutine& coroutine) noexcept = 0;

  // From any thread. The ticker calls it.
  virtual void tick() = 0;
  [[nodiscard]] virtual bool sample_pending() const = 0;
  // Does nothing unless one is pending.
  virtual void take_sample() noexcept = 0;

  // Each ends the frames at `position` and above, so a tail call is an enter at its caller's
  // position, and an error is an exit at the lowest position that it unwinds.
  virtual void enter(FunctionId function, StackPosition position,
                     bool is_tail_call = false) noexcept = 0;
  virtual void exit(StackPosition position) noexcept = 0;
  // After a resume or a yield, when `walk_stack` would start with `coroutine`.
  virtual void switch_to(Coroutine& coroutine) noexcept = 0;

  // These two may be called in any state. `FunctionId::Compiler` may be opened as a zone.
  virtual ZoneToken open_zone(FunctionId zone) noexcept = 0;
  virtual void close_zone(ZoneToken token) noexcept = 0;

  // How many bytes may be allocated without a call of `allocated`, which returns the next such
  // gap. `gap_left` is what remained of the last before this block. In `count` and `trace`, `site`
  // is the `site_counter` that the runtime has added the block to.
  [[nodiscard]] virtual std::size_t allocation_gap() const = 0;
  virtual std::size_t allocated(AllocationCounter* site, TypeId type, const void* block,
                                std::size_t bytes, std::size_t gap_left) noexcept = 0;
  // Needed only with `live_heap`, and then while paused too.
  virtual void freed(const void* block) noexcept = 0;

  // None of the program's code may run in a pause. One inside another is part of it.
  virtual void begin_gc_pause() noexcept = 0;
  virtual void end_gc_pause(std::uint8_t phase) noexcept = 0;

  virtual void closure_created(FunctionId function) noexcept = 0;
  virtual void thunk_forced(FunctionId body) noexcept = 0;
  virtual void runtime_error(FunctionId function, std::uint32_t line) noexcept = 0;

  // For `pthread_atfork`. The child has no ticker until it starts a profile of its own.
  virtual void before_fork() = 0;
  virtual void after_fork_in_parent() = 0;
  virtual void after_fork_in_child() = 0;

 private:
  // There is one implementation, so that functions can be added here.
  friend class Engine;
  Profiler() = default;

  virtual void begin_own_work() noexcept = 0;
  virtual void end_own_work() noexcept = 0;
};

}  // namespace perilune::profiler
