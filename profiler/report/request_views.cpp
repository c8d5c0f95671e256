// The views of a server: its zones as requests, and where its coroutines wait.
#include <algorithm>

#include "profiler/analysis/requests.h"
#include "profiler/analysis/source_text.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

constexpr TextColumn::Align kLeftAligned = TextColumn::Align::Left;

Cell duration_or_blank(Nanoseconds time) { return time > 0 ? format_duration(time) : ""; }

Cell place_cell(const Profile& profile, SourceLine where) {
  return where.function != FunctionId::None ? line_cell(profile, where) : Cell();
}

void print_slowest_runs(const Profile& profile, std::size_t limit, TextPage& page) {
  const std::vector<const ZoneRun*> runs = slowest_runs(profile);
  const bool is_any_held_up = std::ranges::any_of(runs, &ZoneRun::held_up_ns);
  page.heading("Slowest runs", "each with the line at which it spent most");
  TextTable table{.columns = {{"duration"},
                              {"running"},
                              {.title = "collecting", .shown = profile.figures.has(Figure::Gc)},
                              {"suspended"},
                              {.title = "held up", .shown = is_any_held_up},
                              {"at"},
                              {"zone", kLeftAligned},
                              {"text", kLeftAligned},
                              {"line", kLeftAligned},
                              {"", kLeftAligned}}};
  SourceLines sources(profile);
  for (const ZoneRun* run : std::span(runs).first(std::min(limit, runs.size()))) {
    table.rows.push_back({{format_duration(run->duration_ns), Tone::Strong},
                          duration_or_blank(run->running_ns()),
                          duration_or_blank(run->gc_ns),
                          duration_or_blank(run->suspended_ns),
                          duration_or_blank(run->held_up_ns),
                          format_moment(run->start_ns),
                          profile.function(run->zone).name,
                          run->text,
                          place_cell(profile, run->where),
                          code_cell(sources.line(run->where))});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), runs.size());
  if (!is_any_held_up) return;
  page.line("  held up: suspended while another run hogged the loop, and so ranked below that one",
            Tone::Faint);
}

}  // namespace

void print_zone_figures(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const std::vector<ZoneFigures> zones = zone_rows(profile);
  if (zones.empty()) return;
  const bool is_exact = profile.figures[Figure::Zones] == Accuracy::Exact;
  page.heading("Zones", is_exact
                            ? "from open to close, exact"
                            : "from open to close, exact; what of that was suspended is sampled");
  TextTable table{.columns = {{"count"},
                              {"total"},
                              {"mean"},
                              {"p50"},
                              {"p99"},
                              {"max"},
                              {"running"},
                              {.title = "collecting", .shown = profile.figures.has(Figure::Gc)},
                              {"suspended"},
                              {"zone", kLeftAligned}}};
  for (const auto& [zone, times, gc, suspended] :
       std::span(zones).first(std::min(options.rows_or(20), zones.size()))) {
    table.rows.push_back({format_count(static_cast<std::int64_t>(times.count)),
                          format_duration(times.total_ns),
                          format_duration(times.mean_ns()),
                          format_duration(times.percentile_ns(0.5)),
                          format_duration(times.percentile_ns(0.99)),
                          {format_duration(times.max_ns), Tone::Strong},
                          format_percent(times.total_ns - gc - suspended, times.total_ns),
                          format_percent(gc, times.total_ns),
                          format_percent(suspended, times.total_ns),
                          profile.function(zone).name});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), zones.size());
}

void print_zones_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (profile.zone_runs.empty() && !require_figure(profile, Figure::Zones, page)) return;
  if (profile.zones.empty() && profile.zone_runs.empty()) {
    page.heading("Zones");
    return page.line("  no zone was closed; profiler.zone opens one");
  }
  print_zone_figures(profile, options, page);
  print_slowest_runs(profile, options.rows_or(10), page);
}

void print_waits_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::Waits, page)) return;
  page.heading("Waits",
               "from each yield to its resume, by the line of your own code that led to it");
  const std::vector<Wait> waits = wait_rows(profile);
  if (waits.empty()) return page.line("  no coroutine was suspended and then resumed");
  Nanoseconds whole = 0;
  for (const Wait& wait : waits) whole += wait.total_ns;
  TextTable table{.columns = {{"total"},
                              {"share"},
                              {"count"},
                              {"mean"},
                              {"max"},
                              {"line", kLeftAligned},
                              {"", kLeftAligned}}};
  SourceLines sources(profile);
  for (const Wait& wait : std::span(waits).first(std::min(options.rows_or(20), waits.size()))) {
    const auto count = static_cast<std::int64_t>(wait.count);
    table.rows.push_back({format_duration(wait.total_ns), percent_cell(wait.total_ns, whole),
                          format_count(count),
                          format_duration(wait.total_ns / std::max<std::int64_t>(count, 1)),
                          format_duration(wait.max_ns), place_cell(profile, wait.where),
                          code_cell(sources.line(wait.where))});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), waits.size());
}

}  // namespace perilune::profiler
