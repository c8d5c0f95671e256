#include "profiler/session/delivery.h"

#include <algorithm>
#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "profiler/export/output.h"
#include "profiler/session/messages.h"
#include "profiler/session/shared_recorders.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

std::string with_suffix(const std::string& path, std::uint64_t state) {
  const std::size_t stem = path.size() - output_extension(path).size();
  return absl::StrCat(path.substr(0, stem), ".", process_id(), "-", state, path.substr(stem));
}

}  // namespace

absl::StatusOr<std::string> checked_output(const std::string& pattern, const Config& config) {
  const std::string_view extension = output_extension(pattern);
  if (extension == ".folded" || extension == ".svg") {
    if (absl::Status status = check_weight(config, config.weight); !status.ok()) return status;
  }
  const std::string given = absl::StrReplaceAll(pattern, {{"%p", absl::StrCat(process_id())}});
  if (absl::Status status = check_output(given); !status.ok()) return status;
  return absolute_path(given);
}

Delivery::Delivery(const Request& request)
    : config_(request.config), owner_(request.owner), errors_(request.errors) {
  for (std::string& path : config_.out) path = absolute_path(path);
  if (!config_.record.empty()) config_.record = absolute_path(config_.record);
}

absl::StatusOr<Delivery> Delivery::prepare(const Request& request) {
  Delivery delivery(request);
  if (absl::Status status = delivery.claim_outputs(request); !status.ok()) return status;
  if (delivery.config_.record.empty()) return delivery;
  auto recorder = shared_recorder(delivery.config_, request.errors);
  if (!recorder.ok()) return recorder.status();
  delivery.recorder_ = *std::move(recorder);
  return delivery;
}

absl::Status Delivery::claim_outputs(const Request& request) {
  std::vector<std::string> plain_names;
  for (const std::string& pattern : request.config.out) {
    const absl::StatusOr<std::string> checked = checked_output(pattern, config_);
    if (!checked.ok()) return checked.status();
    const std::string& path = *checked;
    if (std::ranges::find(plain_names, path) != plain_names.end()) continue;
    plain_names.push_back(path);
    std::optional<NameHold> hold = request.in_forked_child && !absl::StrContains(pattern, "%p")
                                       ? std::nullopt
                                       : NameHold::take(path);
    outputs_.emplace_back(hold ? path : with_suffix(path, request.state));
    if (hold) holds_.push_back(*std::move(hold));
  }
  return absl::OkStatus();
}

bool Delivery::follows_programs_output() const {
  return prints_summary() || std::ranges::any_of(outputs_, &Destination::is_programs);
}

void Delivery::begin(const Engine& profiler, Metrics& metrics) {
  if (recorder_) recorder_->add(profiler, metrics);
  // A later state of this process must not replace what this one wrote.
  if (owner_ != Owner::Operator) return;
  for (NameHold& hold : holds_) hold.keep_until_exit();
}

void Delivery::leave_recording(const Engine& profiler) noexcept {
  if (!recorder_) return;
  complain_if_fails(errors_, [&] {
    std::exchange(recorder_, nullptr)->remove(profiler);
    return absl::OkStatus();
  });
}

// A fatal signal allows only so much time. So what is sure to be quick goes first: files, then the
// recording, and last the streams, whose reader may never come.
absl::Status Delivery::finish(const Engine& profiler, Metrics& metrics) {
  // The recorder must let go of the profiler even if memory runs out.
  const absl::Cleanup leave = [&] { leave_recording(profiler); };
  metrics.close_last_frame();
  const bool has_events = std::ranges::any_of(outputs_, output_holds_events, &Destination::path);
  const Profile profile = profiler.observe({.with_events = has_events}).profile;
  std::vector<std::string> failures;
  const auto write = [&](const Destination& output) {
    const absl::Status status =
        output.write(profile, {.weight = config_.weight, .max_stacks = config_.max_stacks});
    if (!status.ok()) failures.emplace_back(status.message());
  };
  std::ranges::for_each(outputs_ | std::views::filter(std::not_fn(&Destination::is_stream)), write);
  leave_recording(profiler);
  std::ranges::for_each(outputs_ | std::views::filter(&Destination::is_stream), write);

  // After a failure, the summary is all that can still be saved of the run.
  if (prints_summary() || (owner_ == Owner::Operator && !failures.empty())) {
    errors_.write(summary_text(profile, config_.weight, errors_));
  } else if (owner_ == Owner::Operator) {
    for (const Note& note : profile.notes) {
      if (note.warning) complain(errors_, "warning: " + note.text);
    }
  }
  return failures.empty() ? absl::OkStatus()
                          : absl::UnavailableError(absl::StrJoin(failures, "; "));
}

}  // namespace perilune::profiler
