#include <algorithm>

#include "profiler/analysis/flat_figures.h"
#include "profiler/export/formats.h"

namespace perilune::profiler {

void write_text_report(const Profile& profile, const ReportOptions& options, Sink& sink) {
  TextPage page(false);
  ReportOptions longer = options;
  longer.top = options.rows_or(30);
  if (options.base != nullptr) print_diff_view(profile, options, page);
  print_summary_view(profile, longer, page);
  if (profile.figures.of_stacks(options.weight) != Accuracy::Absent) {
    print_tree_view(profile, options, page);
    print_hot_paths_view(profile, options, page);
  }
  print_coverage(profile, options, page);
  if (!profile.heaps.empty()) print_retainers_view(profile, options, page);
  if (!profile.sites.empty()) print_memory_view(profile, options, page);
  if (profile.gc.pauses.count > 0) print_gc_view(profile, options, page);
  if (!task_rows(profile).empty()) print_tasks_view(profile, options, page);
  if (!profile.zone_runs.empty()) print_zones_view(profile, options, page);
  if (!profile.waits.empty()) print_waits_view(profile, options, page);
  if (std::ranges::any_of(profile.frames.kept, &Frame::marked)) {
    print_frames_view(profile, {.top = options.top}, page);
  }
  // In mode `metrics` the summary has them.
  if (!profile.metrics.empty() && profile.mode != Mode::Metrics) {
    print_metrics_view(profile, options, page);
  }
  print_notes(profile, page);
  sink.write(page.text());
}

}  // namespace perilune::profiler
