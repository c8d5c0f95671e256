#include "tools/perilune-report/load.h"

#include <algorithm>
#include <set>

#include "profiler/analysis/combining/merge.h"
#include "profiler/analysis/narrowing/filter.h"
#include "profiler/analysis/stack_patterns.h"
#include "profiler/capture/input.h"
#include "tools/perilune-report/messages.h"

namespace perilune::profiler {
namespace {

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

absl::Status about(const std::string& path, const absl::Status& status) {
  return {status.code(), input_name(path) + ": " + std::string(status.message())};
}

absl::StatusOr<Input> read_with_progress(const std::string& path, const Request& request) {
  ProgressLine line(input_name(path));
  const auto progress = [&line](std::uint64_t done, std::uint64_t size) {
    line.update(done, size);
  };
  return read_input_file(
      path, {.folded_weight = request.folded_weight, .range = request.range, .progress = progress});
}

absl::StatusOr<Profile> load_one(const std::string& path, const Request& request) {
  absl::StatusOr<Input> input = read_with_progress(path, request);
  if (!input.ok()) return about(path, input.status());
  // A warning belongs to the profile, so that every output has it.
  for (std::string& warning : input->warnings)
    input->profile.notes.push_back({true, std::move(warning)});
  for (const Note& note : input->profile.notes) {
    if (note.warning) print_message("warning: " + input_name(path) + ": " + note.text);
  }
  if (request.fail_above && (input->profile.is_incomplete || input->profile.dropped_ns > 0)) {
    return about(path, absl::DataLossError("it is incomplete, so --fail-above can't judge by it"));
  }
  return std::move(input->profile);
}

absl::StatusOr<Profile> load_merged(std::span<const std::string> paths, const Request& request) {
  if (paths.size() == 1) return load_one(paths.front(), request);
  ProfileMerger merger;
  std::set<std::string> of_inputs;
  for (const std::string& path : paths) {
    const absl::StatusOr<Profile> profile = load_one(path, request);
    if (!profile.ok()) return profile.status();
    for (const Note& note : profile->notes) of_inputs.insert(note.text);
    if (const absl::Status status = merger.add(*profile); !status.ok()) {
      return about("cannot merge " + input_name(path), status);
    }
  }
  Profile sum = merger.result();
  for (const Note& note : sum.notes) {
    if (note.warning && !of_inputs.contains(note.text)) print_message("warning: " + note.text);
  }
  return sum;
}

void warn_of_unmatched(Profile& profile, const char* flag, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    const std::vector<bool> matching = functions_matching(profile, {&text, 1});
    if (std::find(matching.begin(), matching.end(), true) != matching.end()) continue;
    warn(profile, std::string("no frame matches ") + flag + " '" + text + "'");
  }
}

}  // namespace

void warn(Profile& profile, const std::string& text) {
  print_message("warning: " + text);
  profile.notes.push_back({true, text});
}

absl::StatusOr<Profile> load_profile(std::span<const std::string> paths, const Request& request) {
  absl::StatusOr<Profile> profile = load_merged(paths, request);
  if (!profile.ok()) return profile;
  warn_of_unmatched(*profile, "--focus", request.filter.focus);
  warn_of_unmatched(*profile, "--ignore", request.filter.ignore);
  warn_of_unmatched(*profile, "--own", request.options.own);
  apply_filter(request.filter, *profile);
  return profile;
}

}  // namespace perilune::profiler
