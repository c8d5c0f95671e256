#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

#include "profiler/analysis/combining/diff.h"
#include "profiler/analysis/source_text.h"
#include "profiler/capture/segments.h"
#include "profiler/core/formatted.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/export/output.h"
#include "profiler/live/routes.h"
#include "profiler/report/units.h"
#include "tools/perilune-report/command_line.h"
#include "tools/perilune-report/load.h"
#include "tools/perilune-report/messages.h"

namespace perilune::profiler {
namespace {

absl::StatusOr<Profile> load_base(const Request& request, Profile& profile) {
  absl::StatusOr<Profile> base = load_profile({&*request.base, 1}, request);
  if (!base.ok()) return base;
  absl::Status status = align_for_diff(*base, profile);
  status.Update(check_weight(*base, request.options.weight, WeightUse::ByFunction));
  status.Update(check_weight(profile, request.options.weight, WeightUse::ByFunction));
  if (status.ok() && request.options.weight == Weight::Work &&
      base->work_version != profile.work_version) {
    status = absl::FailedPreconditionError(profiler::formatted(
        "its work was counted by version %d of the rules, and this profile's by "
        "version %d; record it again",
        base->work_version, profile.work_version));
  }
  if (!status.ok()) {
    return absl::Status(status.code(), "cannot compare with " + *request.base + ": " +
                                           std::string(status.message()));
  }
  for (const Note& note : base->notes) {
    if (note.warning) profile.notes.push_back({true, "in the base: " + note.text});
  }
  if (base->mode != profile.mode)
    warn(profile, "the two profiles were recorded in different modes");
  if (base->vm != profile.vm && !base->vm.empty() && !profile.vm.empty()) {
    warn(profile, "the two profiles are from different VMs, " + base->vm + " and " + profile.vm +
                      ", which spend their time differently");
  }
  base->program = *request.base;
  return base;
}

absl::Status print_view(const Request& request, const Profile& profile,
                        const ReportOptions& options) {
  TextPage page(wants_colour(ProgramStream::standard_output()));
  const View& view = *find_view(request.view.empty() ? "summary" : request.view);
  const bool is_diff = options.base != nullptr;
  if (is_diff) print_diff_view(profile, options, page);
  if (!request.view.empty() || (!is_diff && request.outputs.empty() && !request.serve)) {
    if (absl::Status status = check_weight(profile, options.weight, view.weight_use); !status.ok())
      return status;
    view.print(profile, options, page);
  }
  if (page.blocks().empty()) return absl::OkStatus();
  print_notes(profile, page, NoteChoice::Remarks);
  if (std::fputs(page.text().c_str(), stdout) >= 0 && std::fflush(stdout) == 0)
    return absl::OkStatus();
  return absl::UnavailableError("cannot write to standard output: " +
                                std::generic_category().message(errno));
}

// One output that fails does not cost the others.
absl::Status write_outputs(const Request& request, const Profile& profile,
                           const ReportOptions& options) {
  absl::Status status;
  for (const std::string& path : request.outputs) {
    if (profile.count_scale > 1 && find_format(path)->has(OutputFormat::kWholeNumbers)) {
      const bool rounded = whole_count_divisor(profile) > 1;
      print_message("warning: " + path + " holds whole numbers, so the counts are " +
                    (rounded ? "rounded" : "multiplied by " + format_count(profile.count_scale)));
    }
    status.Update(write_output(profile, path, options));
  }
  return status;
}

ExitStatus judge_growth(const Profile& profile, const ReportOptions& options,
                        double allowed_percent) {
  const std::int64_t before = compared_total(*options.base, options.weight);
  const std::int64_t after = compared_total(profile, options.weight);
  if (static_cast<double>(after - before) * 100 <= allowed_percent * static_cast<double>(before))
    return ExitStatus::Success;
  const Measure measure = Measure::of(profile, options.weight);
  print_message(profiler::formatted("%s grew from %s to %s (%s), which is more than %g%%",
                                    std::string(measure.title), measure.format(before),
                                    measure.format(after), format_growth(before, after),
                                    allowed_percent));
  // Those that explain a tenth of it or more.
  SourceLines sources(profile);
  for (const LineChange& line : line_changes(*options.base, profile, options.weight)) {
    if (line.after - line.before <= (after - before) / 10) break;
    print_message(profiler::formatted(
        "  %s at %s: %s", measure.format_change(line.after - line.before),
        line_cell(profile, line.where).text, code_cell(sources.line(line.where)).text));
  }
  return ExitStatus::Grew;
}

absl::Status serve_routes(const Request& request, const Routes& routes) {
  return serve(*request.serve, routes, [](const std::string& url) {
    std::printf("Serving %s\n", url.c_str());
    std::fflush(stdout);
  });
}

// Anything more than one whole folder is read once, and served as a report.
bool follows_recording(const Request& request) {
  const std::string& path = request.inputs.front();
  // A program that has not started yet will make its folder.
  const bool is_to_come = path != "-" && !status_of(path) && find_format(path) == nullptr;
  return request.serve && request.inputs.size() == 1 && (is_folder(path) || is_to_come) &&
         !request.range.is_set() && !request.base && request.outputs.empty() &&
         request.view.empty();
}

absl::StatusOr<ExitStatus> run(const Request& request) {
  if (follows_recording(request)) {
    FollowedRecording recording(request.inputs.front());
    return serve_routes(request, live_routes(recording, request.filter, request.options));
  }
  for (const std::string& path : request.outputs) {
    if (absl::Status status = check_output(path); !status.ok()) return status;
  }
  absl::StatusOr<Profile> profile = load_profile(request.inputs, request);
  if (!profile.ok()) return profile.status();
  ReportOptions options = request.options;
  absl::StatusOr<Profile> base;
  if (request.base) {
    base = load_base(request, *profile);
    if (!base.ok()) return base.status();
    options.base = &*base;
  }
  absl::Status status = write_outputs(request, *profile, options);
  status.Update(print_view(request, *profile, options));
  if (!status.ok()) return status;
  if (request.serve) return serve_routes(request, report_routes(*profile, options));
  return request.fail_above ? judge_growth(*profile, options, *request.fail_above)
                            : ExitStatus::Success;
}

ExitStatus run_command(int argc, const char* const* argv) {
  const std::variant<Request, ExitStatus> parsed = parse_command_line(argc, argv);
  if (const auto* status = std::get_if<ExitStatus>(&parsed)) return *status;
  try {
    const absl::StatusOr<ExitStatus> outcome = run(std::get<Request>(parsed));
    if (outcome.ok()) return *outcome;
    print_message(std::string(outcome.status().message()));
  } catch (const std::bad_alloc&) {
    print_message("out of memory");
  }
  return ExitStatus::BadInput;
}

}  // namespace
}  // namespace perilune::profiler

int main(int argc, char** argv) {
  perilune::profiler::use_files_in_place();
  return static_cast<int>(perilune::profiler::run_command(argc, argv));
}
