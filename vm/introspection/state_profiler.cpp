#include "vm/introspection/state_profiler.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <utility>

#include "profiler/export/output.h"
#include "profiler/metrics/transfers.h"
#include "vm/introspection/probe_calibration.h"
#include "vm/introspection/process.h"

namespace perilune::introspection {
namespace {

void complain(std::string_view problem) {
  std::fprintf(stderr, "perilune: %.*s\n", static_cast<int>(problem.size()), problem.data());
}

// For work that nobody is left to hear the result of.
template <typename Work>
void complain_if_fails(Work work) noexcept {
  try {
    if (const absl::Status status = work(); !status.ok()) {
      complain(std::string(status.message()));
    }
  } catch (const std::bad_alloc&) {
    complain("not enough memory for the profile");
  }
}

absl::Status check_formats(const profiler::Config& config) {
  for (const std::string& path : config.out) {
    if (profiler::output_extension(path) != ".folded" && profiler::output_extension(path) != ".svg")
      continue;
    if (absl::Status status = check_weight(config, config.weight); !status.ok()) return status;
  }
  return absl::OkStatus();
}

profiler::SnapshotOptions snapshot_for(const std::vector<std::string>& paths) {
  return {.with_events = std::ranges::any_of(paths, profiler::output_holds_events)};
}

}  // namespace

StateProfiler::StateProfiler(Vm& vm, const std::string& program, const profiler::Clock* clock)
    : vm_(vm),
      profiler_(*this, {.program = program,
                        .allocation_types = allocation_type_names(),
                        .gc_phases = pause_phase_names(),
                        .clock = clock}) {}

StateProfiler& StateProfiler::of(Vm& vm) {
  StateProfiler* existing = find(vm);
  return existing != nullptr ? *existing : attach(vm, program_invocation_short_name, nullptr);
}

StateProfiler& StateProfiler::attach(Vm& vm, const std::string& program,
                                     const profiler::Clock* clock) {
  std::unique_ptr<StateProfiler> self(new StateProfiler(vm, program, clock));
  self->number_ = Process::instance().add(*self);
  vm.profiler = {.close = detach, .data = self.get()};
  self->follow_profiler();
  return *self.release();
}

StateProfiler& StateProfiler::attach_for_calibration(Vm& vm) {
  auto* self = new StateProfiler(vm, "", nullptr);
  self->is_calibrating_ = true;
  vm.profiler = {.close = detach, .data = self};
  return *self;
}

void StateProfiler::detach(Vm& vm, void* self) {
  const std::unique_ptr<StateProfiler> owned(static_cast<StateProfiler*>(self));
  owned->finish();
  Process::instance().remove(*owned);
  vm.set_probes(nullptr, ProbeLevel::Off);
  vm.heap.stop_observing();
  vm.profiler = {};
}

void StateProfiler::follow_profiler() {
  calls_.follow_profiler();
  heap_.follow_profiler();
}

StateProfiler::OwnWork::OwnWork(StateProfiler& owner) : owner_(owner) {
  owner.restart_if_forked();
  owner.profiler_.begin_own_work();
  owner.follow_profiler();
}

StateProfiler::OwnWork::~OwnWork() {
  owner_.profiler_.end_own_work();
  owner_.follow_profiler();
}

absl::Status StateProfiler::start(const profiler::Config& config, Owner owner) {
  const OwnWork own_work(*this);
  if (!profiler_.running()) return begin(config, owner, false);
  return absl::FailedPreconditionError(owner_ > owner
                                           ? "a profile that was started from outside is running"
                                           : "a profile is already running");
}

absl::Status StateProfiler::begin(const profiler::Config& config, Owner owner,
                                  bool in_forked_child) {
  absl::Status status = config.validate();
  status.Update(check_formats(config));
  if (!status.ok()) return status;
  absl::StatusOr<OutputFiles> files = OutputFiles::claim(config.out, number_, in_forked_child);
  if (!files.ok()) return files.status();
  Delivery delivery{*std::move(files), config,
                    owner == Owner::Operator && config.out.empty() && config.record.empty(),
                    owner == Owner::Operator};
  // A forked child must find the same files, whatever its working directory is by then.
  for (std::string& path : delivery.config.out) path = absolute_path(path);
  Process& process = Process::instance();
  if (!config.record.empty()) {
    delivery.config.record = absolute_path(config.record);
    const auto lock = process.lock();
    auto recorder = process.recorder_for(delivery.config);
    if (!recorder.ok()) return recorder.status();
    delivery.recorder = *std::move(recorder);
  }
  if (status = profiler_.start(config); !status.ok()) return status;
  owner_ = owner;
  // An operator's profile prints all its notes at the end. Nobody need ever read the others'.
  if (owner != Owner::Operator && !in_forked_child) {
    for (const std::string& text : config.warnings()) complain("warning: " + text);
  }
  if (config.out.empty() && !delivery.prints_summary && !delivery.recorder) return absl::OkStatus();

  const auto lock = process.lock();
  if (delivery.recorder) delivery.recorder->add(profiler_, metrics_);
  // A later state of this process must not replace what this one wrote.
  if (owner == Owner::Operator) process.hold_until_exit(std::move(delivery.files.holds));
  delivery_.emplace(std::move(delivery));
  process.guard_against_signals();
  return absl::OkStatus();
}

absl::Status StateProfiler::stop(Owner asker) {
  const OwnWork own_work(*this);
  if (asker < owner_) {
    profiler_.resume();
    return absl::OkStatus();
  }
  profiler_.stop();
  const auto lock = Process::instance().lock();
  if (!delivery_) return absl::OkStatus();
  leave_recorder();
  const Delivery delivery = *std::move(delivery_);
  delivery_.reset();
  return deliver(delivery, profiler_.snapshot(snapshot_for(delivery.files.paths)));
}

void StateProfiler::leave_recorder() {
  if (!delivery_ || !delivery_->recorder) return;
  std::exchange(delivery_->recorder, nullptr)->remove(profiler_);
}

absl::Status StateProfiler::flush() {
  const OwnWork own_work(*this);
  std::shared_ptr<profiler::Recorder> recorder;
  {
    const auto lock = Process::instance().lock();
    if (delivery_) recorder = delivery_->recorder;
  }
  return recorder ? recorder->flush() : absl::OkStatus();
}

absl::Status StateProfiler::deliver(const Delivery& delivery, const profiler::Profile& profile) {
  const profiler::Config& config = delivery.config;
  absl::Status status;
  for (const std::string& path : delivery.files.paths) {
    const profiler::OwnTransfers own_transfers;
    status.Update(profiler::write_output(
        profile, path, {.weight = config.weight, .max_stacks = config.max_stacks}));
  }
  if (delivery.prints_summary) {
    profiler::print_summary(profile, config.weight);
    return status;
  }
  for (const profiler::Note& note : profile.notes) {
    if (delivery.prints_notes) complain((note.warning ? "warning: " : "note: ") + note.text);
  }
  // The run is over, and this is all that can still be saved of it.
  if (!status.ok() && delivery.prints_notes) profiler::print_summary(profile, config.weight);
  return status;
}

void StateProfiler::discard_outputs() {
  const auto lock = Process::instance().lock();
  leave_recorder();
  delivery_.reset();
}

void StateProfiler::pause() {
  const OwnWork own_work(*this);
  profiler_.pause();
}

void StateProfiler::resume() {
  const OwnWork own_work(*this);
  profiler_.resume();
}

void StateProfiler::reset() {
  const OwnWork own_work(*this);
  profiler_.reset();
}

absl::Status StateProfiler::dump(const std::string& path) {
  const OwnWork own_work(*this);
  const profiler::Profile profile = profiler_.snapshot(snapshot_for({path}));
  const profiler::OwnTransfers own_transfers;
  return profiler::write_output(profile, path, report_options());
}

profiler::ZoneToken StateProfiler::open_zone(std::string_view name) {
  restart_if_forked();
  if (!profiler_.running()) return profiler::ZoneToken::None;
  return profiler_.open_zone(profiler_.define_zone(name));
}

void StateProfiler::mark_frame() {
  restart_if_forked();
  metrics_.mark_frame();
}

void StateProfiler::finish() noexcept {
  // A child that has run no Lua has nothing of its own to write.
  if (forked_ || !profiler_.running()) return;
  // The summary follows what the program printed.
  if (owner_ == Owner::Operator) std::fflush(stdout);
  complain_if_fails([&] { return stop(Owner::Operator); });
}

void StateProfiler::begin_closing() noexcept {
  // Finalizers alone don't make a forked child one that runs Lua.
  if (std::exchange(forked_, false)) {
    discard_outputs();
    const OwnWork own_work(*this);
    profiler_.stop();
  }
  if (!profiler_.running() || !profiler_.config().live_heap) return;
  if (vm_.collector.holds == 0) {
    const OwnWork own_work(*this);
    // The variables of a main chunk that has returned still lie above the top of the stack. What
    // they hold was alive to the end of the program, and is what a hunt for a leak wants to see.
    Thread& main = *vm_.main_thread;
    const std::uint32_t top = main.index_of(main.top);
    if (main.depth() == 0) main.top = std::max(main.top, main.stack_limit);
    vm_.collector.collect_all();
    main.top = main.stack + top;
  }
  finish();
}

void StateProfiler::write_from_outside() noexcept {
  if (forked_ || !delivery_) return;
  complain_if_fails([&] {
    metrics_.close_last_frame();
    leave_recorder();
    return deliver(*delivery_, profiler_.observe(snapshot_for(delivery_->files.paths)).profile);
  });
  delivery_.reset();
}

void StateProfiler::after_fork_in_child() {
  profiler_.after_fork_in_child();
  if (delivery_) delivery_->recorder = nullptr;
  if (!profiler_.running()) return;
  // Most children run another program at once, so nothing is started until this one runs Lua.
  forked_ = true;
  vm_.request_sample();
}

void StateProfiler::restart_if_forked() noexcept {
  if (!forked_) [[likely]]
    return;
  forked_ = false;
  const int saved_errno = errno;
  complain_if_fails([&] {
    const bool was_paused = profiler_.paused();
    const OwnWork own_work(*this);
    profiler::Config config = profiler_.config();
    profiler_.stop();
    {
      const auto lock = Process::instance().lock();
      if (delivery_) config = delivery_->config;
      delivery_.reset();
    }
    absl::Status status = begin(config, owner_, true);
    if (was_paused) profiler_.pause();
    return status;
  });
  errno = saved_errno;
}

const void* StateProfiler::running_builtin() const {
  const Frame& frame = *vm_.thread->frame;
  if (frame.kind != FrameKind::Native) return nullptr;
  return reinterpret_cast<const void*>(native_function_of(frame.function()));
}

std::optional<profiler::ProbeCost> StateProfiler::measure_probe_cost() {
  const std::optional<TraceCosts> costs = is_calibrating_ ? TraceCosts{} : calibrated_costs();
  if (!costs) return {};
  calls_.set_extra_costs(costs->extra);
  return costs->usual;
}

}  // namespace perilune::introspection
