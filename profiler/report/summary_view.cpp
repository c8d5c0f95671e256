#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/margins.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

// Enough to show a leak; the `memory` view has the rest.
constexpr std::size_t kLiveLinesInSummary = 3;

void print_costs(const Profile& profile, const ReportOptions& options, TextPage& page) {
  ReportOptions brief = options;
  if (profile.mode == Mode::Metrics) {
    print_metrics_view(profile, options, page);
    brief.weight = Weight::Work;
  }
  if (accuracy_by_function(profile.figures, brief.weight) == Accuracy::Absent) return;
  brief.top = options.rows_or(10);
  // A run too short to sample still has its counts to show.
  const bool is_unsure =
      amount_of_sample(profile, brief.weight) > 0 && profile.samples < kFewestSamples;
  if ((is_unsure || total_weight(profile, brief.weight) == 0) &&
      profile.figures.has(Figure::Calls)) {
    brief.weight = Weight::Calls;
  }
  print_top_view(profile, brief, page);
  brief.top = options.rows_or(5);
  const bool has_lines = !profile.lines.empty() && brief.weight != Weight::Calls;
  if (has_lines) print_costliest_lines(profile, brief, page);
  if (!profile.figures.has(Figure::LiveHeap) || (has_lines && facts_of(brief.weight).is_level))
    return;
  brief.weight = Weight::LiveBytes;
  brief.top = kLiveLinesInSummary;
  print_costliest_lines(profile, brief, page);
}

}  // namespace

void print_summary_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  page.heading(profile_title(profile), profile_method(profile));
  TextTable table{.columns = {{"", TextColumn::Align::Left}, {}, {"", TextColumn::Align::Left}}};
  for (const KeyFigure& figure : key_figures(profile)) {
    table.rows.push_back(
        {figure.title, {figure.value, Tone::Strong}, {figure.detail, Tone::Faint}});
  }
  page.table(table);
  print_costs(profile, options, page);
  print_zone_figures(profile, {.top = kLiveLinesInSummary}, page);
  print_top_retainers(profile, options, page);
  print_top_findings(profile, options, page);
}

}  // namespace perilune::profiler
