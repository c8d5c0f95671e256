#include <algorithm>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/call_graph.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/core/formatted.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

std::string format_tally(std::uint64_t count) {
  return format_count(static_cast<std::int64_t>(count));
}

std::string format_timestamp(Nanoseconds time) {
  return formatted("%.6f s", static_cast<double>(time) / 1e9);
}

std::string name_at(const std::vector<std::string>& names, std::size_t index) {
  return index < names.size() ? names[index] : std::string();
}

void print_pause_causes(const Profile& profile, std::size_t limit, TextPage& page) {
  std::vector<GraphEdge> causes = call_graph(profile);
  std::erase_if(causes, [](const GraphEdge& edge) {
    return edge.callee != FunctionId::GarbageCollector || edge.total[Weight::Time] == 0;
  });
  if (causes.empty()) return;
  std::ranges::sort(causes, {}, [](const GraphEdge& edge) {
    return std::pair(-edge.total[Weight::Time], edge.caller);
  });
  Nanoseconds whole = 0;
  for (const GraphEdge& edge : causes) whole += edge.total[Weight::Time];

  page.heading("Collector time by the function that caused it",
               accuracy_name(profile.figures[Figure::Time]));
  TextTable table{.columns = {{"time"}, {"share"}, {"function", TextColumn::Align::Left}}};
  for (const GraphEdge& edge : std::span(causes).first(std::min(limit, causes.size()))) {
    const Nanoseconds time = edge.total[Weight::Time];
    table.rows.push_back(
        {format_duration(time), percent_cell(time, whole), function_cell(profile, edge.caller)});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), causes.size());
}

void print_longest_pauses(const Profile& profile, std::size_t limit, TextPage& page) {
  if (profile.gc.longest.empty()) return;
  page.heading("Longest pauses");
  TextTable table{
      .columns = {
          {"pause"}, {"at"}, {"phase", TextColumn::Align::Left}, {"in", TextColumn::Align::Left}}};
  for (const GcPause& pause : profile.gc.longest) {
    if (table.rows.size() == limit) break;
    const NodeId cause = profile.tree[pause.stack].parent;
    Cell moment = format_timestamp(pause.start_ns);
    moment.span = {pause.start_ns, pause.start_ns + pause.duration_ns};
    table.rows.push_back(
        {format_duration(pause.duration_ns), moment, name_at(profile.gc_phases, pause.phase),
         cause == NodeId::Root ? Cell() : function_cell(profile, profile.tree[cause].function)});
  }
  page.table(table);
}

std::string event_detail(const Profile& profile, const Event& event) {
  switch (event.kind) {
    case EventKind::FunctionExit:
    case EventKind::ZoneExit:
    case EventKind::Sample: return format_duration(event.value);
    case EventKind::Allocation:
      return format_bytes(event.value) + " " + name_at(profile.allocation_types, event.detail);
    case EventKind::GcPause:
      return format_duration(event.value) + " " + name_at(profile.gc_phases, event.detail);
    case EventKind::RuntimeError: return event.value > 0 ? absl::StrCat("line ", event.value) : "";
    case EventKind::TaskSwitch:
    case EventKind::FrameMark: return absl::StrCat("#", event.value);
    default: return {};
  }
}

std::string event_subject(const Profile& profile, const Event& event) {
  if (event.kind == EventKind::TaskSwitch) return profile.tasks[index_of(event.task)].name;
  if (event.function != FunctionId::None) return profile.function(event.function).label();
  if (event.stack == NodeId::Root) return {};
  return profile.function(profile.tree[event.stack].function).label();
}

}  // namespace

void print_gc_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::Gc, page)) return;
  const GcFigures& gc = profile.gc;
  page.heading("Garbage collector");
  page.table(
      {.columns = {{"", TextColumn::Align::Left}, {}, {"", TextColumn::Align::Left}},
       .rows = {{"Pauses", format_tally(gc.pauses.count)},
                {"Total",
                 format_duration(gc.pauses.total_ns),
                 {format_percent(gc.pauses.total_ns, profile.wall_time_ns) + " of wall time",
                  Tone::Faint}},
                {"Mean", format_duration(gc.pauses.mean_ns())},
                {"p50", format_duration(gc.pauses.percentile_ns(0.5))},
                {"p99", format_duration(gc.pauses.percentile_ns(0.99))},
                {"Max", format_duration(gc.pauses.max_ns)},
                {"Cycles", format_tally(gc.cycles)},
                {"Freed", format_bytes(static_cast<std::int64_t>(gc.freed_bytes))},
                {"Peak heap", format_bytes(static_cast<std::int64_t>(gc.peak_heap_bytes))}}});
  print_longest_pauses(profile, options.rows_or(5), page);
  print_pause_causes(profile, options.rows_or(10), page);
}

void print_tasks_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (!require_figure(profile, Figure::Tasks, page)) return;
  page.heading("Tasks by run time");
  const std::vector<Task> tasks = task_rows(profile);
  if (tasks.empty()) return page.line("  no coroutine ran");
  TextTable table{.columns = {{"run time"},
                              {"share"},
                              {"longest run"},
                              {"resumes"},
                              {"coroutines"},
                              {"task", TextColumn::Align::Left}}};
  for (const Task& task : std::span(tasks).first(std::min(options.rows_or(30), tasks.size()))) {
    table.rows.push_back({format_duration(task.run_ns),
                          percent_cell(task.run_ns, profile.wall_time_ns),
                          format_duration(task.longest_run_ns), format_tally(task.resumes),
                          format_tally(task.count), task.name});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), tasks.size());
}

void print_events_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  if (profile.figures.has(Figure::Calls)) {
    page.heading("Events in the whole run");
    TextTable counts{.columns = {{"count"}, {"kind", TextColumn::Align::Left}}};
    for (std::size_t kind = 0; kind < kCountedEventKinds; ++kind) {
      if (!counts_events_of(profile.figures, static_cast<EventKind>(kind))) continue;
      counts.rows.push_back({format_tally(profile.event_counts[kind]),
                             std::string(event_kind_name(static_cast<EventKind>(kind)))});
    }
    page.table(counts);
  }
  page.heading("Latest events", format_tally(profile.events.size()) + " in the ring, " +
                                    format_tally(profile.dropped_events) + " dropped");
  if (profile.events.empty()) return;
  TextTable table{.columns = {{"at"},
                              {"kind", TextColumn::Align::Left},
                              {"detail", TextColumn::Align::Left},
                              {"name", TextColumn::Align::Left}}};
  const std::size_t shown = std::min(options.rows_or(40), profile.events.size());
  for (const Event& event : std::span(profile.events).last(shown)) {
    table.rows.push_back({format_timestamp(event.timestamp_ns),
                          std::string(event_kind_name(event.kind)), event_detail(profile, event),
                          event_subject(profile, event)});
  }
  page.table(table);
}

}  // namespace perilune::profiler
