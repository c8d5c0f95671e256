// The one implementation of Profiler, which holds all the parts that collect.
//
// Embedders see only the interface, so none of this is a promise. The VM and the rest of the
// profiler use it directly: that makes the probes inline, and gives them the functions below.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profiler/core/companion.h"
#include "profiler/core/profiler.h"
#include "profiler/engine/allocations.h"
#include "profiler/engine/call_counts.h"
#include "profiler/engine/compiled_texts.h"
#include "profiler/engine/gc_log.h"
#include "profiler/engine/pause_watch.h"
#include "profiler/engine/peeked_stack.h"
#include "profiler/engine/probe_gauge.h"
#include "profiler/engine/sampler.h"
#include "profiler/engine/tasks.h"
#include "profiler/engine/tree_follower.h"
#include "profiler/engine/zones.h"

namespace perilune::profiler {

struct SnapshotOptions {
  // Leaves out the events before this number. The next is `events.size() + dropped_events` later.
  std::uint64_t first_event = 0;
  bool with_events = true;  // Copying a full ring takes tens of milliseconds.
  bool with_frames = true;
  // Time that has passed but is not charged yet gets its likeliest stack, so that the tree adds up
  // to the wall time. Without this, `wall_time_ns` leaves it out, no figure but the live ones ever
  // shrinks.
  bool with_owed_time = true;
  // Makes the tree that of `follower->take`, with the stacks that events and pauses name. All other
  // figures are still totals.
  TreeFollower* follower = nullptr;
};

struct Snapshot {
  Profile profile;
  Nanoseconds owed_ns = 0;       // The time not charged yet, whether or not `profile` has it.
  std::uint64_t generation = 0;  // Changes when the data is dropped, by a start or a reset.
};

// Running totals, from which a frame's figures are differences.
struct Progress {
  Nanoseconds now = 0;
  Nanoseconds gc_ns = 0;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t heap_bytes = 0;  // The most since `begin_heap_reading`.
  std::uint64_t generation = 0;
};

struct TreeChanges {
  FlameTree tree;
  Nanoseconds unfinished_ns = 0;  // So far, in a call that the program is stuck in.
};

class Engine final : public Profiler {
 public:
  Engine(Runtime& runtime, Setup setup);
  ~Engine() override;
  static Engine& of(Profiler& profiler) { return static_cast<Engine&>(profiler); }
  static const Engine& of(const Profiler& profiler) { return static_cast<const Engine&>(profiler); }

  absl::Status start(const Config& config) override;
  void stop() override;
  void pause() override;
  void resume() override;
  void reset() override;

  [[nodiscard]] bool running() const override { return state_ >= State::Paused; }
  [[nodiscard]] bool paused() const override { return state_ == State::Paused; }
  [[nodiscard]] bool collecting() const override { return !store_.clock.halted(); }
  [[nodiscard]] bool collecting(Mode least) const override {
    return collecting() && config().mode >= least;
  }
  [[nodiscard]] const Config& config() const override { return store_.config; }
  // The configured one, or else that of the thread which started the profile.
  [[nodiscard]] const std::string& worker_name() const { return worker_name_; }

  void begin_own_work() noexcept override;
  void end_own_work() noexcept override;

  Profile snapshot() override { return snapshot({}); }
  Profile snapshot(const SnapshotOptions& options);
  [[nodiscard]] Profile snapshot_from_outside() const override { return observe().profile; }
  // From any thread.
  [[nodiscard]] Snapshot observe(const SnapshotOptions& options = {}) const;
  // One with no figures, which only says what program this is.
  [[nodiscard]] Profile blank_profile() const {
    return {.program = setup_.program, .vm = setup_.vm};
  }
  // The stacks charged since the last call, at a cost that follows their number.
  FlameTree take_tree_changes();

  // The figures of a profile with these settings, less those that the runtime can't give.
  [[nodiscard]] Figures figures_of(const Config& config) const;
  // For a runtime with a JIT compiler, before the first start. Compiled code can't answer ticks, so
  // there are none: the runtime has timers of its own, and calls `take_jit_sample`.
  void expect_jit_samples() { has_jit_ = true; }
  void take_jit_sample(JitSample sample) noexcept;
  // From any thread: such a sample will be taken when the program goes on.
  void await_jit_sample() { sampler_.request(); }

  // For a runtime that can't walk its stack while it allocates. It calls the first in place of
  // `allocated`, and the second before the stack next changes. `block` is null if it has been
  // freed.
  Allocations::Pick pick_allocation(std::size_t bytes, std::size_t gap_left) noexcept {
    return allocations_.pick(bytes, gap_left);
  }
  void charge_allocation(Allocations::Pick pick, TypeId type, const void* block) noexcept {
    allocations_.charge(pick, type, block);
  }
  void rest_until(Nanoseconds time) { sampler_.rest_until(time); }
  void discount(Nanoseconds time) { sampler_.discount(time); }
  void hand_over_pick(const void* block, const void* heir) noexcept {
    allocations_.hand_over(block, heir);
  }

  [[nodiscard]] Allocations::Origin origin_of(const void* block) const {
    return allocations_.origin_of(block);
  }
  // Snapshots have it until the next start or reset.
  void set_heap(std::shared_ptr<const HeapSnapshot> heap);

  // The program is about to compile this text, or the file of this name.
  void note_compiling(std::string_view text) noexcept;

  // It stays through a reset, until the next start. Throws `bad_alloc`.
  void add_note(const Note& note);

  // For a table that the program's thread grows and another reads. `fork` takes it too.
  Mutex& growth_mutex() { return store_.mutex; }
  void set_stack_peeker(StackPeeker* peeker) { peeker_ = peeker; }
  // From any thread: the stack of a call that the program is stuck in. Empty if it is in none.
  [[nodiscard]] PeekedStack peek_unfinished_call() const;
  // From any thread: updates the figures that depend on where every call stands, as line counts do.
  // False if it must be tried again later. After the last try, the profile says what it lacks.
  bool catch_up_from_outside(bool is_last) const {
    return peeker_ == nullptr || peeker_->catch_up(is_last);
  }

  // The host has entered the runtime or left it, and `Runtime::is_inside` already says which.
  void note_crossing() {
    note_activity();
    sampler_.discard_chains();
  }
  void note_entry() {
    note_crossing();
    sampler_.follow_thread();
  }
  void note_activity() {
    activity_ += 1;
    if (is_activity_awaited_) [[unlikely]] {
      is_activity_awaited_ = false;
      announce(StateChange::Active);
    }
  }
  // From any thread. Activity at this very moment may go unannounced, so look once more.
  void announce_next_activity() { is_activity_awaited_ = true; }
  // From any thread: whether nothing has run in the runtime since `mark` was last passed here.
  [[nodiscard]] bool has_been_idle(std::uint64_t& mark) const {
    const std::uint64_t now = activity_;
    return std::exchange(mark, now) == now && !runtime_.is_inside();
  }

  // Listeners and companions come and go only while no other thread is using the profiler.

  void add_listener(StateListener& listener) { listeners_.push_back(&listener); }
  void remove_listener(StateListener& listener) { std::erase(listeners_, &listener); }
  void add_companion(Companion& companion) {
    add_listener(companion);
    companions_.push_back(&companion);
  }
  void remove_companion(Companion& companion) {
    remove_listener(companion);
    std::erase(companions_, &companion);
  }
  [[nodiscard]] bool has_injected_clock() const { return store_.clock.injected(); }
  // From any thread. The heap's figures are as of the last sample, pause or `note_heap`.
  [[nodiscard]] Progress progress() const;
  void note_heap() noexcept;
  void begin_heap_reading();
  void record_frame_mark(std::uint64_t index, Nanoseconds now) noexcept;
  // From any thread.
  [[nodiscard]] TreeChanges follow_tree(TreeFollower& follower) const;
  std::vector<ZoneTime> take_zone_times(Nanoseconds now) { return zones_.take_times(now); }
  const Function& definition(FunctionId id) { return store_.functions[id].definition; }
  void set_native_chains(NativeChains* chains) { sampler_.set_native_chains(chains); }
  // Asks for the stack without a tick. It is safe in a signal handler if the runtime's
  // `request_sample` is.
  void request_sample() {
    sampler_.request();
    runtime_.request_sample();
  }

  FunctionId define(const Function& function) noexcept override;
  [[nodiscard]] bool is_defined(const Function& function) const {
    return store_.functions.contains(function);
  }
  FunctionId define_zone(std::string_view name) noexcept override {
    return store_.functions.define_zone(name);
  }
  CallCounter& call_counter(FunctionId caller, FunctionId callee,
                            bool is_tail_call) noexcept override {
    return counts_.counter(caller, callee, is_tail_call);
  }
  SiteCounter& site_counter(FunctionId function, SourceLine where, TypeId type) noexcept override {
    return allocations_.site(function, where, type);
  }
  Coroutine& main_coroutine() override { return main_; }
  Coroutine* create_coroutine(FunctionId body) noexcept override { return tasks_.create(body); }
  void name_coroutine(Coroutine& coroutine, std::string_view name) noexcept override {
    tasks_.rename(coroutine, name);
  }
  void release_coroutine(Coroutine& coroutine) noexcept override;

  void tick() override { sampler_.tick(); }
  [[nodiscard]] bool sample_pending() const override { return sampler_.pending(); }
  void take_sample() noexcept override {
    if (sample_pending() && pause_depth_ == 0) take_pending_sample();
  }

  void enter(FunctionId function, StackPosition position,
             bool is_tail_call = false) noexcept override {
    tracer_.enter(function, position, is_tail_call);
  }
  void exit(StackPosition position) noexcept override { tracer_.exit(position); }
  void switch_to(Coroutine& coroutine) noexcept override { switch_to(coroutine, sample_pending()); }
  // `was_pending` is what `sample_pending` gave when the runtime's probe began.
  void switch_to(Coroutine& coroutine, bool was_pending) noexcept {
    tasks_.switch_to(coroutine);
    // The probe takes as long as the switch does, which would double a generator's share.
    if (sample_pending() && !was_pending && !store_.traces()) sampler_.charge_to_probes();
  }

  ZoneToken open_zone(FunctionId zone) noexcept override;
  void close_zone(ZoneToken token) noexcept override;
  void set_zone_text(std::string_view text) noexcept { zones_.set_text(text); }
  // For a runtime that doesn't call `switch_to`: the running coroutine has just been resumed.
  void note_resume() noexcept { zones_.note_resume(); }
  [[nodiscard]] bool has_open_zones() const { return store_.has_open_zones; }
  // For a runtime that sets each coroutine's `waits_at`, before the first start.
  void expect_waits() { has_waits_ = true; }
  WaitCounter& wait_counter(SourceLine where) noexcept { return tasks_.wait_counter(where); }
  [[nodiscard]] bool is_own(FunctionId function) { return store_.functions[function].is_own; }
  // For a zone that an error ended some time ago, and so is not part of a pending sample.
  void abandon_zone(ZoneToken token) noexcept { zones_.close(token); }

  [[nodiscard]] std::size_t allocation_gap() const override { return allocations_.gap(); }
  std::size_t allocated(AllocationCounter* site, TypeId type, const void* block, std::size_t bytes,
                        std::size_t gap_left) noexcept override {
    return allocations_.allocated(static_cast<SiteCounter*>(site), type, block, bytes, gap_left);
  }
  void freed(const void* block) noexcept override { allocations_.freed(block); }

  void begin_gc_pause() noexcept override;
  void end_gc_pause(std::uint8_t phase) noexcept override;

  void closure_created(FunctionId function) noexcept override {
    store_.functions[function].closures_created += 1;
    if (store_.traces()) record_closure(function);
  }
  void thunk_forced(FunctionId body) noexcept override;
  void runtime_error(FunctionId function, std::uint32_t line) noexcept override;

  // The runtime had no memory to describe something.
  void note_lack_of_memory() noexcept { store_.losses.note(Loss::Memory); }

  void before_fork() override;
  void after_fork_in_parent() override;
  void after_fork_in_child() override;

  // In `trace`: takes more out of the running frame's time, for a probe that is dearer than most.
  void add_probe_cost(Nanoseconds cost) noexcept { tracer_.deduct(tracer_.at_pace(cost)); }
  // In `trace`, for the functions of quick_probes.h. Null unless they may read the cycle counter.
  Store* quick_store() {
    return collecting(Mode::Trace) && store_.clock.counts_cycles() ? &store_ : nullptr;
  }
  // What is set aside in `trace` for each probe.
  void set_probe_cost(const ProbeCost& cost) { tracer_.set_cost(cost); }

 private:
  enum class State : std::uint8_t { Unused, Stopped, Paused, Running };

  // A program that has not answered for this long is in a call, and not merely between two probes.
  static constexpr Nanoseconds kUnfinishedAfter = 5'000'000;

  void calibrate_probes();
  void take_pending_sample() noexcept;
  // The caller holds the lock.
  [[nodiscard]] Nanoseconds unfinished_ns() const;
  void announce(StateChange change);
  void clear();
  void halt();
  void proceed();
  void record_closure(FunctionId function) noexcept;
  void record(EventKind kind, FunctionId function, std::int64_t value);
  void copy_functions_to(Profile& profile) const;
  void copy_tree_to(Profile& profile, TreeFollower* follower) const;
  void copy_time_to(Snapshot& snapshot, const SnapshotOptions& options) const;

  Store store_;
  Tracer tracer_{store_};
  Runtime& runtime_;
  Setup setup_;
  std::string worker_name_;
  Coroutine main_;
  StackWalk walk_{runtime_, main_, store_.losses};
  CurrentStack stack_{store_, walk_};
  Zones zones_{store_, tracer_, walk_};
  Sampler sampler_{store_, tracer_, stack_, zones_, runtime_};
  CallCounts counts_{store_};
  CompiledTexts compiled_;
  Allocations allocations_{store_, tracer_, stack_};
  Tasks tasks_{store_, tracer_, main_, walk_};
  GcLog gc_;
  Thinning closures_;
  FunctionId unsampled_ = define({.name = "(too short to sample)"});

  Relaxed<State> state_ = State::Unused;
  std::uint64_t generation_ = 0;
  bool has_jit_ = false;
  bool has_waits_ = false;
  StackPeeker* peeker_ = nullptr;
  int own_work_depth_ = 0;
  int pause_depth_ = 0;
  Nanoseconds pause_start_ = 0;
  CallTree::Node* pause_node_ = nullptr;
  PauseWatch pause_watch_;
  Relaxed<std::uint64_t> activity_;
  Relaxed<bool> is_activity_awaited_;
  TreeFollower frame_follower_{TreeFollower::Live::LeftOut};
  std::vector<Note> notes_;
  std::shared_ptr<const HeapSnapshot> heap_;
  std::vector<StateListener*> listeners_;
  std::vector<Companion*> companions_;
  std::unique_ptr<ProbeGauge> gauge_;  // From the first trace by the system's clock.
};

}  // namespace perilune::profiler
