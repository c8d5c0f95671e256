#include "tools/perilune-run/results.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "profiler/capture/part_stream.h"
#include "profiler/capture/part_sum.h"
#include "profiler/export/output.h"
#include "profiler/report/printable.h"
#include "profiler/session/delivery.h"
#include "profiler/session/messages.h"

namespace perilune::run {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNoLua =
    "no Lua was profiled, so nothing is written. Unless a line above says why, the command may "
    "have run none, or only in the background, or been killed in its first second; or its Lua is "
    "linked in (its host can use the CMake target perilune::agent); or it is setuid, was run with "
    "lua -E, or cleared LD_PRELOAD and PERILUNE_OPTIONS from its environment";

std::string make_secret_folder(const fs::path& parent, const char* prefix) {
  std::string path = parent / (std::string(prefix) + "XXXXXX");
  if (mkdtemp(path.data()) != nullptr) return path;
  throw fs::filesystem_error("cannot make a folder", parent, {errno, std::generic_category()});
}

}  // namespace

void print_message(std::string_view text) {
  profiler::ProgramStream::standard_error().write("perilune-run: " + profiler::printable(text) +
                                                  "\n");
}

absl::Status Results::prepare() {
  if (request_.config) {
    for (const std::string& pattern : request_.config->out) {
      const absl::StatusOr<std::string> path = profiler::checked_output(pattern, *request_.config);
      if (!path.ok()) return path.status();
      outputs_.emplace_back(*path);
    }
  }
  return make_folders();
}

absl::Status Results::make_folders() {
  std::error_code error;
  const fs::path temporary = fs::temp_directory_path(error);
  if (error) return absl::UnavailableError("TMPDIR must name a folder: " + error.message());
  scratch_ = make_secret_folder(fs::absolute(temporary), "perilune-run-");
  fs::permissions(scratch_, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
  if (!request_.config || request_.config->record.empty()) {
    // A child may become any user. Others can't find the folder, as they can't list its parent.
    recording_ = make_secret_folder(scratch_, "");
    fs::permissions(recording_, fs::perms::all);
    return absl::OkStatus();
  }
  recording_ = profiler::absolute_path(request_.config->record);
  fs::create_directories(recording_, error);
  if (!error) error.assign(profiler::check_writable(recording_), std::generic_category());
  if (error) {
    return absl::InvalidArgumentError("cannot record into '" + recording_ +
                                      "': " + error.message());
  }
  for (std::string& path :
       profiler::captures_in_folder(recording_).value_or(std::vector<std::string>())) {
    earlier_segments_.insert(std::move(path));
  }
  return absl::OkStatus();
}

void Results::remove_scratch() {
  std::error_code ignored;
  if (!scratch_.empty()) fs::remove_all(std::exchange(scratch_, {}), ignored);
}

bool Results::writes_to_own_descriptor() const {
  return std::ranges::any_of(outputs_, &profiler::Destination::is_programs);
}

void Results::read() {
  std::vector<std::string> segments =
      profiler::captures_in_folder(recording_).value_or(std::vector<std::string>());
  std::erase_if(segments,
                [this](const std::string& path) { return earlier_segments_.contains(path); });
  const bool is_wanted = request_.config && (request_.config->record.empty() || !outputs_.empty());
  if (is_wanted && !segments.empty()) {
    profiler::PartStream parts(segments, true);
    absl::StatusOr<profiler::Profile> sum =
        profiler::sum_parts([&] { return parts.next(); }, {}, parts.find_start());
    if (!sum.ok()) print_message(std::string(sum.status().message()));
    if (sum.ok() && sum->mode) {
      profile_ = *std::move(sum);
      profile_->program = absl::StrJoin(request_.command, " ");
      for (profiler::Note& note : parts.damage()) profile_->notes.push_back(std::move(note));
      describe_endings(parts.unsealed());
    }
  }
  if (request_.config && (is_wanted ? !profile_ : segments.empty())) print_message(kNoLua);
  remove_scratch();
}

void Results::describe_endings(const std::vector<std::string>& segments) {
  int running = 0, ended = 0;
  for (const std::string& path : segments) {
    const int process = std::atoi(path.c_str() + path.rfind('-') + 1);
    ++(process > 0 && kill(process, 0) == 0 ? running : ended);
  }
  if (ended != 0) {
    profile_->notes.push_back(
        {.text = absl::StrCat("up to two seconds are missing from each process that was killed, or "
                              "ended by _exit or exec (",
                              ended, " did)")});
  }
  if (!segments.empty() && request_.config->heap_snapshot && profile_->heaps.empty())
    profile_->notes.push_back({true, profiler::kEndedWithoutSnapshot});
  if (!segments.empty() && request_.config->live_heap &&
      std::ranges::count(profile_->notes, profiler::kLiveHeapHasGarbage, &profiler::Note::text) ==
          0) {
    profile_->notes.push_back({.text = profiler::kLiveHeapHasGarbage});
  }
  if (running != 0) {
    profile_->notes.push_back(
        {true, absl::StrCat("the command left processes running (", running,
                            "), and the profile ends here; keep a daemon in the foreground, or use "
                            "--profile-record")});
  }
}

void Results::write() const {
  if (!profile_) return;
  const profiler::Config& config = *request_.config;
  bool prints_summary = outputs_.empty();
  for (const profiler::Destination& output : outputs_) {
    const absl::Status status =
        output.write(*profile_, {.weight = config.weight, .max_stacks = config.max_stacks});
    if (!status.ok()) print_message(std::string(status.message()));
    prints_summary |= !status.ok();
  }
  if (prints_summary) return profiler::print_summary(*profile_, config.weight);
  for (const profiler::Note& note : profile_->notes) {
    if (note.warning) print_message("warning: " + note.text);
  }
}

}  // namespace perilune::run
