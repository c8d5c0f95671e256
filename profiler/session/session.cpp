#include "profiler/session/session.h"

#include <cerrno>
#include <cstdio>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "profiler/export/output.h"
#include "profiler/session/delivery.h"
#include "profiler/session/messages.h"
#include "profiler/session/process.h"
#include "profiler/session/visit.h"
#include "profiler/system/fatal_signals.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {

using OwnWork = Profiler::OwnWork;

Session::Session(SessionRuntime& runtime, Setup setup)
    : runtime_(runtime), engine_(runtime, std::move(setup)) {}

Session::~Session() = default;

void Session::join_process() { Process::instance().add(*this); }

void Session::leave_process() noexcept {
  finish();
  if (visit_serial_ != 0) Visit::get().forget(*this);
  Process::instance().remove(*this);
}

absl::Status Session::start(const Config& config, Owner owner) {
  follow_process();
  end_visitors_profile();
  if (engine_.running()) {
    return absl::FailedPreconditionError(owner_ > owner
                                             ? "a profile that was started from outside is running"
                                             : "a profile is already running");
  }
  const OwnWork own_work(engine_);
  errors_ = ProgramStream::standard_error();
  return begin(config, owner, false);
}

absl::Status Session::begin(const Config& config, Owner owner, bool in_forked_child) {
  if (absl::Status status = config.validate(); !status.ok()) return status;
  if (absl::Status status = runtime_.prepare(config); !status.ok()) return status;
  absl::StatusOr<Delivery> prepared =
      Delivery::prepare({config, owner, *errors_, number_, in_forked_child});
  if (!prepared.ok()) return prepared.status();
  auto delivery = std::make_unique<Delivery>(*std::move(prepared));
  Config named = config;
  absl::StrReplaceAll({{"%t", name_of_this_thread()}, {"%n", std::to_string(number_)}},
                      &named.worker_name);
  owner_ = owner;
  // If memory runs out from here on, no profile may be left running that nobody will write.
  absl::Cleanup undo = [&] {
    if (delivery) delivery->leave_recording(engine_);
    engine_.stop();
  };
  if (absl::Status status = engine_.start(named); !status.ok()) return status;
  follows_programs_output_ = delivery->follows_programs_output();
  // An operator's profile prints its warnings at the end. Nobody need ever read the others'.
  if (owner < Owner::Operator && !in_forked_child) {
    for (const std::string& text : config.warnings()) complain(*errors_, "warning: " + text);
  }
  if (!delivery->is_empty()) {
    delivery->begin(engine_, metrics_);
    Process::instance().expect(*this, std::move(delivery));
  }
  std::move(undo).Cancel();
  return absl::OkStatus();
}

absl::Status Session::stop(Owner asker) {
  follow_process();
  const OwnWork own_work(engine_);
  if (asker < owner_) {
    engine_.resume();
    return absl::OkStatus();
  }
  if (engine_.running() && engine_.config().heap_snapshot) end_with_heap_snapshot();
  // One that reads the heap itself must not outlast this call.
  const absl::Cleanup forget_heap = [this] {
    if (is_closing_) engine_.set_heap(nullptr);
  };
  engine_.stop();
  if (std::exchange(follows_programs_output_, false)) std::fflush(stdout);
  const Process::Handover delivery(*this);
  return delivery ? delivery->finish(engine_, metrics_) : absl::OkStatus();
}

void Session::end_with_heap_snapshot() {
  absl::Status failure;
  try {
    const absl::StatusOr<HeapSnapshotPointer> heap = runtime_.snapshot_heap(is_closing_);
    // Where nothing will read it after the files are written, it need never be held in memory.
    const bool is_fleeting = is_closing_ && engine_.config().record.empty();
    if (heap.ok()) return engine_.set_heap(is_fleeting ? *heap : stored(*heap));
    failure = heap.status();
  } catch (const std::bad_alloc&) {
    failure = absl::ResourceExhaustedError("not enough memory");
  }
  engine_.add_note({true, "there is no heap snapshot: " + std::string(failure.message())});
}

absl::Status Session::dump_heap(const std::string& path) try {
  follow_process();
  if (!output_holds_heap(path)) {
    return absl::InvalidArgumentError(kHeapNeedsItsFormat);
  }
  const OwnWork own_work(engine_);
  const absl::StatusOr<HeapSnapshotPointer> heap = runtime_.snapshot_heap(false);
  if (!heap.ok()) return heap.status();
  Profile profile = engine_.running()
                        ? engine_.snapshot({.with_events = false, .with_frames = false})
                        : engine_.blank_profile();
  profile.heaps = {*heap};
  const Uninterrupted leaves_no_half_file;
  return write_output(profile, path);
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("not enough memory");
}

void Session::discard_outputs() {
  follows_programs_output_ = false;
  if (const Process::Handover delivery(*this); delivery) delivery->leave_recording(engine_);
}

absl::Status Session::flush() {
  follow_process();
  const OwnWork own_work(engine_);
  const std::shared_ptr<Recorder> recorder = Process::instance().recorder_of(*this);
  return recorder ? recorder->flush() : absl::OkStatus();
}

void Session::note_gap(const char* text) noexcept {
  if (owner_ < Owner::Operator || !engine_.running()) return;
  try {
    engine_.add_note({.text = text});
  } catch (const std::bad_alloc&) {
    engine_.note_lack_of_memory();
  }
}

void Session::pause() noexcept {
  follow_process();
  const OwnWork own_work(engine_);
  note_gap("the program called pause, so the profile lacks what ran until it called resume");
  engine_.pause();
}

void Session::resume() noexcept {
  follow_process();
  const OwnWork own_work(engine_);
  engine_.resume();
}

void Session::reset() noexcept {
  follow_process();
  const OwnWork own_work(engine_);
  note_gap("the program called reset, which dropped what had been collected until then");
  engine_.reset();
}

absl::Status Session::dump(const std::string& path) {
  follow_process();
  const OwnWork own_work(engine_);
  const Profile profile = engine_.snapshot({.with_events = output_holds_events(path)});
  const Uninterrupted leaves_no_half_file;
  return write_output(profile, path, report_options());
}

ZoneToken Session::open_zone(std::string_view name) {
  follow_process();
  return engine_.running() ? engine_.open_zone(engine_.define_zone(name)) : ZoneToken::None;
}

void Session::mark_frame() {
  follow_process();
  metrics_.mark_frame();
}

void Session::finish() noexcept {
  // A child that has run no Lua has nothing of its own to write.
  if (forked_ || !engine_.running()) return;
  complain_if_fails(*errors_, [&] { return stop(owner_); });
}

absl::Status Session::finish_from_outside(Delivery& delivery) {
  engine_.catch_up_from_outside(true);
  const Config& config = delivery.config();
  if (config.heap_snapshot) engine_.add_note({true, kEndedWithoutSnapshot});
  if (config.live_heap) engine_.add_note({.text = kLiveHeapHasGarbage});
  return delivery.finish(engine_, metrics_);
}

void Session::begin_closing() noexcept {
  // Finalizers alone don't make a forked child one that runs Lua.
  if (forked_.exchange(false)) {
    discard_outputs();
    const OwnWork own_work(engine_);
    engine_.stop();
  }
  const Config& config = engine_.config();
  if (!engine_.running() || (!config.live_heap && !config.heap_snapshot)) return;
  is_closing_ = true;
  if (config.live_heap) {
    const OwnWork own_work(engine_);
    runtime_.collect_garbage();
  }
  finish();
}

void Session::follow_process() noexcept {
  stop_if_dying();
  if (forked_) [[unlikely]]
    restart_in_child();
}

void Session::end_visitors_profile() {
  if (owner_ != Owner::Visitor || !engine_.running()) return;
  const OwnWork own_work(engine_);
  engine_.stop();
  engine_.reset();
}

void Session::restart_in_child() noexcept {
  forked_ = false;
  if (owner_ == Owner::Visitor) return end_visitors_profile();
  const int saved_errno = errno;
  complain_if_fails(*errors_, [&] {
    const bool was_paused = engine_.paused();
    const OwnWork own_work(engine_);
    Config config = engine_.config();
    engine_.stop();
    if (const Process::Handover delivery(*this); delivery) config = delivery->config();
    absl::Status status = begin(config, owner_, true);
    if (was_paused) engine_.pause();
    return status;
  });
  errno = saved_errno;
}

}  // namespace perilune::profiler
