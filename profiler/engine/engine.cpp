#include "profiler/engine/engine.h"

#include <algorithm>
#include <utility>

#include "profiler/analysis/stack_patterns.h"
#include "profiler/heap/snapshot.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// A pause is a frame in `trace`, and no zone ever gets this token.
constexpr auto kPauseToken = static_cast<ZoneToken>(UINT64_MAX);

}  // namespace

std::unique_ptr<Profiler> Profiler::create(Runtime& runtime, Setup setup) {
  return std::make_unique<Engine>(runtime, std::move(setup));
}

Engine::Engine(Runtime& runtime, Setup setup)
    : store_(setup.clock), runtime_(runtime), setup_(std::move(setup)) {
  tracer_.clear();
  sampler_.clear();
}

Engine::~Engine() { sampler_.stop_ticks(); }

void Engine::announce(StateChange change) {
  for (StateListener* listener : listeners_) listener->state_changed(change);
}

absl::Status Engine::start(const Config& config) {
  if (running()) return absl::FailedPreconditionError("a profile is already running");
  if (absl::Status status = config.validate(); !status.ok()) return status;
  const bool is_timed = !store_.clock.injected();
  if (config.mode == Mode::Trace && is_timed) calibrate_probes();
  {
    const std::lock_guard lock(store_.mutex);
    store_.config = config;
    store_.figures = figures_of(config);
    worker_name_ = config.worker_name.empty() ? name_of_this_thread() : config.worker_name;
    notes_.clear();
    clear();
  }
  zones_.drop_all();
  if (config.mode >= Mode::Sample && is_timed && !has_jit_ && !sampler_.start_ticks()) {
    store_.losses.note(Loss::Ticker);
  }
  state_ = State::Paused;
  announce(StateChange::Began);
  resume();
  return absl::OkStatus();
}

void Engine::calibrate_probes() {
  if (!gauge_) gauge_ = std::make_unique<ProbeGauge>();
  const std::optional<ProbeCost> measured = runtime_.measure_probe_cost();
  const ProbeCost own = gauge_->own_cost();
  ProbeCost cost = measured.value_or(own);
  if (cost.pace <= 0) cost.pace = own.pace;
  tracer_.set_cost(cost);
  tracer_.follow_pace(own.pace);
}

void Engine::clear() {
  ++generation_;
  note_activity();
  store_.losses.clear();
  store_.ring.reset(config().max_events);
  store_.outline = {};
  store_.functions.clear_figures();
  store_.tree.clear(config().max_nodes);
  stack_.clear();
  tracer_.clear();
  sampler_.clear();
  counts_.clear();
  compiled_.clear();
  allocations_.clear();
  tasks_.clear();
  zones_.forget_events();
  gc_ = {};
  pause_watch_ = {};
  heap_ = nullptr;
  closures_.reset(config());
  store_.clock.restart();
}

void Engine::stop() {
  if (!running()) return;
  pause();
  sampler_.stop_ticks();
  // A snapshot that is still to read the heap needs their sites.
  if (!heap_ || !heap_->walk) allocations_.forget_blocks();
  zones_.look_for_overdue_run();
  zones_.drop_all();
  state_ = State::Stopped;
  announce(StateChange::Ended);
}

void Engine::pause() {
  if (state_ != State::Running) return;
  halt();
  tasks_.detach();
  state_ = State::Paused;
  for (Companion* companion : companions_) companion->profile_paused(true);
}

void Engine::resume() {
  if (state_ != State::Paused) return;
  state_ = State::Running;
  for (Companion* companion : companions_) companion->profile_paused(false);
  if (store_.figures.has(Figure::Tasks)) tasks_.attach();
  if (config().mode >= Mode::Sample && !store_.traces()) sampler_.note_start();
  proceed();
}

void Engine::reset() {
  if (state_ == State::Unused) return;
  const bool was_running = state_ == State::Running;
  pause();
  {
    const std::lock_guard lock(store_.mutex);
    clear();
  }
  announce(StateChange::Began);
  if (was_running) resume();
}

void Engine::halt() {
  if (!collecting()) return;
  take_sample();
  const HeapActivity activity = runtime_.take_heap_activity();
  Lock lock(store_.mutex);
  sampler_.drop_ticks();
  const Nanoseconds now = store_.clock.now();
  if (store_.traces()) tracer_.charge(now, 0);
  tasks_.settle(now);
  store_.clock.halt();
  gc_.add(activity, now);
  lock.unlock();
  announce(StateChange::Collecting);
}

void Engine::proceed() {
  if (state_ != State::Running || own_work_depth_ != 0) return;
  const HeapActivity activity = runtime_.take_heap_activity();
  allocations_.restart_gap();
  sampler_.discard_chains();
  Lock lock(store_.mutex);
  gc_.add(HeapActivity{.bytes_in_use = activity.bytes_in_use}, store_.clock.now());
  sampler_.catch_up();
  store_.clock.proceed();
  lock.unlock();
  announce(StateChange::Collecting);
  tracer_.skip_to(store_.clock.now());
}

void Engine::begin_own_work() noexcept {
  halt();
  ++own_work_depth_;
}

void Engine::end_own_work() noexcept {
  if (--own_work_depth_ == 0) proceed();
}

Profile Engine::snapshot(const SnapshotOptions& options) {
  const OwnWork own_work(*this);
  for (Companion* companion : companions_) companion->bring_up_to_date();
  return observe(options).profile;
}

FlameTree Engine::take_tree_changes() {
  if (collecting()) take_sample();
  if (collecting(Mode::Trace)) tracer_.charge(store_.clock.now(), 0);
  FlameTree changes = frame_follower_.take_listed(store_.tree);
  if (collecting(Mode::Trace)) tracer_.skip_to(store_.clock.now());
  return changes;
}

FunctionId Engine::define(const Function& function) noexcept {
  const FunctionId id = store_.functions.define(function);
  store_.functions[id].is_own = id >= FunctionId::FirstDefined && is_own_by_default(function);
  return id;
}

void Engine::note_compiling(std::string_view text) noexcept try {
  if (collecting() && config().mode >= Mode::Count) compiled_.add(text);
} catch (const std::bad_alloc&) {
  note_lack_of_memory();
}

void Engine::add_note(const Note& note) {
  const std::lock_guard lock(store_.mutex);
  if (std::ranges::find(notes_, note) == notes_.end()) notes_.push_back(note);
}

void Engine::set_heap(std::shared_ptr<const HeapSnapshot> heap) {
  const std::lock_guard lock(store_.mutex);
  heap_.swap(heap);
}

void Engine::take_jit_sample(JitSample sample) noexcept {
  note_activity();
  note_heap();
  sampler_.take_jit_sample(sample);
}

void Engine::take_pending_sample() noexcept {
  note_activity();
  note_heap();
  sampler_.take_sample();
  if (!gauge_ || !store_.traces()) return;
  tracer_.follow_pace(gauge_->read_pace());
  tracer_.skip_to(store_.clock.now());
}

void Engine::before_fork() {
  for (Companion* companion : companions_) companion->before_fork();
  store_.mutex.lock();
}

void Engine::after_fork_in_parent() {
  store_.mutex.unlock();
  for (Companion* companion : companions_) companion->after_fork(false);
}

void Engine::after_fork_in_child() {
  store_.mutex.unlock();
  for (Companion* companion : companions_) companion->after_fork(true);
}

void Engine::release_coroutine(Coroutine& coroutine) noexcept {
  zones_.drop(coroutine);
  if (coroutine.is_active) tasks_.switch_to(*coroutine.resumer);
  // A pause's event comes after those made inside it, and has the time of its start.
  const bool needs_clock = pause_depth_ == 0 && coroutine.trace.top != 0;
  tasks_.release(coroutine, needs_clock ? store_.clock.now() : pause_start_);
}

ZoneToken Engine::open_zone(FunctionId zone) noexcept {
  if (!running()) return ZoneToken::None;
  note_activity();
  take_sample();
  return zones_.open(zone);
}

void Engine::close_zone(ZoneToken token) noexcept {
  note_activity();
  take_sample();
  zones_.close(token);
}

void Engine::begin_gc_pause() noexcept {
  take_sample();
  if (++pause_depth_ != 1) return;
  pause_node_ = &store_.tree.root();
  if (store_.traces()) {
    tracer_.charge(store_.clock.now(), 0);
    tracer_.enter_zone(FunctionId::GarbageCollector, kPauseToken, false);
    pause_node_ = &tracer_.cursor();
    stack_.find();
  } else if (config().mode >= Mode::Sample) {
    stack_.find();
    pause_node_ = &store_.tree.descend(stack_.node(), FunctionId::GarbageCollector);
  }
  pause_start_ = store_.clock.now();
  pause_watch_.begin(store_, pause_start_);
  if (store_.traces()) tracer_.skip_to(pause_start_);
}

void Engine::end_gc_pause(std::uint8_t phase) noexcept {
  if (pause_depth_ == 0 || --pause_depth_ != 0) return;
  const Nanoseconds now = store_.clock.now();
  GcPause pause{pause_start_, now - pause_start_, pause_node_->id, phase};
  pause.off_processor_ns = pause_watch_.off_processor(store_, pause.duration_ns);
  if (store_.traces()) {
    tracer_.charge(now, 0);
    tracer_.exit_zone(kPauseToken);
  }
  if (config().mode >= Mode::Sample) sampler_.charge_pause(*pause_node_, pause.duration_ns);
  const Event event{.timestamp_ns = pause.start_ns,
                    .value = pause.duration_ns,
                    .function = FunctionId::GarbageCollector,
                    .stack = pause.stack,
                    .kind = EventKind::GcPause,
                    .detail = phase};
  store_.ring.push(event);
  counts_.count(EventKind::GcPause);
  note_activity();
  const HeapActivity activity = runtime_.take_heap_activity();
  try {
    const std::lock_guard lock(store_.mutex);
    gc_.add(activity, pause.start_ns);
    gc_.add(pause);
    if (store_.keeps_outline()) store_.outline.add(event);
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
  }
  if (store_.traces()) tracer_.skip_to(store_.clock.now());
}

void Engine::record(EventKind kind, FunctionId function, std::int64_t value) {
  store_.ring.push({.timestamp_ns = store_.clock.now(),
                    .value = value,
                    .function = function,
                    .stack = store_.traces() ? tracer_.cursor().id : NodeId::Root,
                    .kind = kind});
}

void Engine::record_closure(FunctionId function) noexcept {
  if (!closures_.keeps()) return;
  record(EventKind::ClosureCreated, function, 0);
  tracer_.deduct(tracer_.cost().allocation);
}

void Engine::thunk_forced(FunctionId body) noexcept {
  counts_.count(EventKind::ThunkForced);
  if (store_.traces()) record(EventKind::ThunkForced, body, 0);
}

void Engine::runtime_error(FunctionId function, std::uint32_t line) noexcept {
  counts_.count(EventKind::RuntimeError);
  record(EventKind::RuntimeError, function, line);
  if (store_.traces()) tracer_.deduct(tracer_.cost().allocation);
}

}  // namespace perilune::profiler
