#include "profiler/session/visit.h"

#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "profiler/capture/capture_writer.h"
#include "profiler/core/flags.h"
#include "profiler/session/session.h"

namespace perilune::profiler {
namespace {

using Kind = VisitMessage::Kind;

constexpr Nanoseconds kVisitStep = 10'000'000;
constexpr Nanoseconds kVisitRound = 250'000'000;
constexpr std::uint64_t kEventBytesOfRound = std::uint64_t{2} << 20;

absl::StatusOr<Config> requested_config(Mode default_mode) {
  const auto& text = attach_point().flags;
  absl::StatusOr<Flags> flags = Flags::parse({text.data(), strnlen(text.data(), text.size())});
  if (!flags.ok()) return flags.status();
  flags->inherit(*Flags::parse("--profile=" + std::string(mode_name(default_mode))));
  absl::StatusOr<std::optional<Config>> config = flags->config();
  if (!config.ok()) return config.status();
  return config->value_or(Config{.mode = default_mode});
}

}  // namespace

std::optional<Visit::Request> Visit::current_request() {
  const AttachPoint& point = attach_point();
  if (point.lease_until == 0 || point.lease_until < unix_now()) return std::nullopt;
  return Request{point.serial, point.task};
}

void Visit::answer(const Guest& guest) noexcept {
  const int saved_errno = errno;
  Session& session = guest.session;
  try {
    session.follow_process();
    const std::optional<Request> request = current_request();
    const bool is_new = request && request->serial != session.visit_serial_;
    // A snapshot that follows a profile is taken while that still knows where objects were made.
    const bool serves_first = is_new && request->task == AttachPoint::Task::Heap;
    if (serves_first) get().serve(*request, guest);
    if (is_new || !request) session.end_visitors_profile();
    if (is_new && !serves_first) get().serve(*request, guest);
  } catch (const std::bad_alloc&) {
    // The tool says that the state didn't answer.
  }
  errno = saved_errno;
}

void Visit::serve(const Request& request, const Guest& guest) {
  guest.session.visit_serial_ = request.serial;
  ++attach_point().states_at_work;
  const absl::Cleanup leave = [] { --attach_point().states_at_work; };
  const Profiler::OwnWork own_work(guest.session.engine());
  absl::Status status;
  try {
    switch (request.task) {
      case AttachPoint::Task::Profile: status = start_profile(request, guest); break;
      case AttachPoint::Task::Heap: status = send_heap(request, guest); break;
      default: send_stacks(request, guest.identity, guest.describe_stacks());
    }
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("not enough memory");
  }
  if (!status.ok()) send(request, Kind::Failure, guest.identity, std::string(status.message()));
}

absl::Status Visit::start_profile(const Request& request, const Guest& guest) {
  Session& session = guest.session;
  const bool was_running = session.engine().running();
  std::string note;
  if (was_running) {
    note = "a profile in mode " + std::string(mode_name(session.engine().config().mode)) +
           " was running already, and this is a part of that one, with its settings";
  } else {
    const absl::StatusOr<Config> config = requested_config(guest.default_mode);
    absl::Status status = config.ok() ? session.start(*config, Owner::Visitor) : config.status();
    if (!status.ok()) return status;
  }
  const Lock lock(mutex_);
  take_up(request.serial);
  const std::string name = session.engine().worker_name() + " #" + std::to_string(session.number_);
  watched_.push_back({&session, {}, was_running});
  watched_.back().feed.emplace(session.engine(), was_running ? nullptr : &session.metrics(), name);
  append(Kind::Answered, guest.identity, note);
  next_round_ = 0;
  return absl::OkStatus();
}

absl::Status Visit::send_heap(const Request& request, const Guest& guest) {
  const absl::StatusOr<HeapSnapshotPointer> heap = guest.session.runtime_.snapshot_heap(false);
  if (!heap.ok()) return heap.status();
  Profile profile = guest.session.engine().blank_profile();
  profile.heaps = {*heap};
  std::string bytes = capture_header();
  encode_part(profile, 1, Coverage::WholeRun, [&](std::string_view chunk) { bytes += chunk; });
  send(request, Kind::Part, guest.identity, bytes);
  return absl::OkStatus();
}

void Visit::send_stacks(const Request& request, const void* identity, const std::string& text) {
  send(request, Kind::Text, identity, text);
}

void Visit::send(const Request& request, Kind kind, const void* identity, std::string_view bytes) {
  const Lock lock(mutex_);
  if (request.serial != attach_point().serial) return;
  take_up(request.serial);
  append(kind, identity, bytes);
}

void Visit::forget(Session& session) noexcept {
  const Lock lock(mutex_);
  for (Watched& watched : watched_) {
    try {
      if (watched.session == &session) append_increment(watched, true);
    } catch (const std::bad_alloc&) {
      // Its last moments are lost.
    }
  }
  std::erase_if(watched_, [&](const Watched& watched) { return watched.session == &session; });
}

void Visit::take_up(std::uint64_t serial) {
  if (serial_ != serial) end();
  serial_ = serial;
  if (!has_job_) has_job_ = job_.start(0, [this] { return step(); });
}

void Visit::append(Kind kind, const void* identity, std::string_view bytes) {
  const VisitMessage message{kind, reinterpret_cast<std::uintptr_t>(identity), bytes.size()};
  waiting_.reserve(waiting_.size() + sizeof message + bytes.size());
  waiting_.append(reinterpret_cast<const char*>(&message), sizeof message).append(bytes);
}

void Visit::append_increment(Watched& watched, bool is_last) {
  std::optional<Profile> increment = watched.feed ? watched.feed->take(is_last) : std::nullopt;
  if (!increment || std::exchange(watched.has_older_figures, false)) return;
  drop_events_past(kEventBytesOfRound, *increment);
  for (const EncodedPart& part : encode_increment(*std::move(increment), UINT64_MAX, last_part_)) {
    append(Kind::Part, nullptr, capture_header() + part.bytes);
  }
}

// Each state stops its own profile, when it next runs.
void Visit::end() {
  for (const Watched& watched : watched_) watched.session->runtime_.summon();
  watched_.clear();
  serial_ = 0;
  is_finished_ = false;
  attach_point().batch_serial = 0;
  attach_point().batches_taken = attach_point().batches_sent.load();
  std::string().swap(waiting_);
  std::string().swap(batch_);
}

Nanoseconds Visit::step() {
  const Lock lock(mutex_);
  AttachPoint& point = attach_point();
  if (const std::optional<Request> request = current_request();
      !request || request->serial != serial_) {
    end();
    has_job_ = false;
    job_.abandon();
    return kNoDeadline;
  }
  try {
    const bool is_last = point.finished_serial == serial_;
    if (!is_finished_ && (is_last || steady_now() >= next_round_)) {
      for (Watched& watched : watched_) append_increment(watched, is_last);
      next_round_ = steady_now() + kVisitRound;
      if (is_last) append(Kind::Finished, nullptr, {});
      is_finished_ = is_last;
    }
  } catch (const std::bad_alloc&) {
    // The next round may find memory.
  }
  if (point.batches_taken >= point.batches_sent && !waiting_.empty()) {
    batch_ = std::exchange(waiting_, {});
    point.batch_address = reinterpret_cast<std::uintptr_t>(batch_.data());
    point.batch_size = batch_.size();
    point.batch_serial = serial_;
    ++point.batches_sent;
  }
  return steady_now() + kVisitStep;
}

}  // namespace perilune::profiler
