#include "profiler/report/report_data.h"

#include <algorithm>
#include <concepts>

#include <map>
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/jit_shares.h"
#include "profiler/analysis/requests.h"
#include "profiler/heap/analysis.h"
#include "profiler/report/findings.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

class FieldSet {
 public:
  template <typename Content>
  FieldSet& add(const char* key, Content content) {
    // Built in place: g++ 12 takes a moved variant for uninitialised.
    fields_.emplace_back().key = key;
    ReportValue& value = fields_.back().value;
    if constexpr (std::integral<Content>) {
      value.content = static_cast<std::int64_t>(content);
    } else if constexpr (std::same_as<Content, ReportValue>) {
      value = std::move(content);
    } else {
      value.content = std::move(content);
    }
    return *this;
  }

  ReportValue finish() { return {std::move(fields_)}; }

 private:
  ReportFields fields_;
};

ReportList allocation_list(const Profile& profile, const std::vector<TypeRow>& rows) {
  ReportList list;
  for (const TypeRow& row : rows) {
    const std::int64_t count = row.self[Weight::AllocCount];
    const std::int64_t bytes = row.self[Weight::AllocBytes];
    list.push_back(FieldSet()
                       .add("type", profile.allocation_types[index_of(row.type)])
                       .add("count", count)
                       .add("total_bytes", bytes)
                       .add("avg_bytes", share_of(bytes, count))
                       .finish());
  }
  return list;
}

std::vector<std::vector<TypeRow>> types_by_function(const Profile& profile) {
  std::vector<std::vector<TypeRow>> result(profile.functions.size());
  for (const AllocationSite& site : profile.sites) {
    std::vector<TypeRow>& rows = result[index_of(site.function)];
    auto row = std::ranges::find(rows, site.type, &TypeRow::type);
    if (row == rows.end()) row = rows.insert(row, {.type = site.type});
    row->self += weights_of(site);
  }
  for (std::vector<TypeRow>& rows : result) sort_by_bytes(rows);
  return result;
}

void add_counted_fields(const Figures& figures, const Weights& self, FieldSet& fields) {
  if (figures.has(Figure::Allocations)) {
    fields.add("alloc_count", self[Weight::AllocCount])
        .add("alloc_bytes", self[Weight::AllocBytes]);
  }
  if (figures.has(Figure::LiveHeap)) fields.add("live_bytes", self[Weight::LiveBytes]);
  if (figures.has(Figure::Peak)) fields.add("peak_bytes", self[Weight::PeakBytes]);
  if (figures.has(Figure::Work)) fields.add("work", self[Weight::Work]);
}

void add_time_fields(const Profile& profile, const FunctionRow& row, FieldSet& fields) {
  const Figures& figures = profile.figures;
  const std::int64_t self = row.self[Weight::Time];
  const std::int64_t total = row.total[Weight::Time];
  if (profile.count_scale > 1) {
    fields.add("self_ns", share_of(self, profile.count_scale));
    fields.add("total_ns", share_of(total, profile.count_scale));
  } else if (figures.has(Figure::Time)) {
    fields.add("self_ns", self).add("total_ns", total);
  }
  if (figures.has(Figure::CpuTime)) {
    fields.add("cpu_self_ns", row.self[Weight::Cpu]).add("cpu_total_ns", row.total[Weight::Cpu]);
  }
  if (figures.has(Figure::Compiled) &&
      profile.function(row.function).kind == FunctionKind::Script) {
    fields.add("compiled_ns", std::min(row.record.compiled_ns, self));
  }
  if (row.record.calls == 0) return;
  if (figures.has(Figure::Calls)) fields.add("mean_ns", total / row.self[Weight::Calls]);
  if (figures.has(Figure::CallsByStack)) {
    fields.add("min_ns", row.record.min_ns).add("max_ns", row.record.max_ns);
  }
}

ReportList function_list(const Profile& profile) {
  const Figures& figures = profile.figures;
  const std::vector<std::vector<TypeRow>> types = types_by_function(profile);
  ReportList list;
  for (const FunctionRow& row : function_rows(profile, Weight::Time)) {
    const Function& function = profile.function(row.function);
    FieldSet fields;
    fields.add("name", function.name);
    fields.add("source", std::string(reported_source(function))).add("line", function.line);
    if (figures.has(Figure::Calls)) fields.add("calls", row.record.calls);
    add_time_fields(profile, row, fields);
    add_counted_fields(figures, row.self, fields);
    if (figures.has(Figure::Allocations)) {
      fields.add("allocations", allocation_list(profile, types[index_of(row.function)]));
    }
    if (figures.has(Figure::Tasks)) fields.add("closures_created", row.record.closures_created);
    list.push_back(fields.finish());
  }
  return list;
}

ReportList line_list(const Profile& profile) {
  ReportList list;
  for (const LineRow& row : line_rows(profile, Weight::Time)) {
    FieldSet fields;
    fields.add("source", profile.function(row.where.function).source).add("line", row.where.line);
    if (profile.figures.has(Figure::LineTime)) fields.add("self_ns", row.self[Weight::Time]);
    if (profile.figures.has(Figure::Work)) fields.add("hits", row.hits);
    add_counted_fields(profile.figures, row.self, fields);
    list.push_back(fields.finish());
  }
  return list;
}

ReportValue event_count_fields(const Profile& profile) {
  FieldSet fields;
  for (std::size_t i = 0; i < kCountedEventKinds; ++i) {
    const auto kind = static_cast<EventKind>(i);
    if (!counts_events_of(profile.figures, kind)) continue;
    fields.add(event_kind_name(kind).data(), profile.event_counts[i]);
  }
  return fields.finish();
}

ReportValue gc_fields(const GcFigures& gc) {
  ReportList recent;
  for (const GcPause& pause : gc.recent) recent.emplace_back().content = pause.duration_ns;
  return FieldSet()
      .add("count", gc.pauses.count)
      .add("total_ns", gc.pauses.total_ns)
      .add("mean_ns", gc.pauses.mean_ns())
      .add("max_ns", gc.pauses.max_ns)
      .add("p50_ns", gc.pauses.percentile_ns(0.5))
      .add("p99_ns", gc.pauses.percentile_ns(0.99))
      .add("cycles", gc.cycles)
      .add("freed_bytes", gc.freed_bytes)
      .add("peak_heap_bytes", gc.peak_heap_bytes)
      .add("peak_at_ns", gc.peak_at_ns)
      .add("recent_ns", std::move(recent))
      .finish();
}

ReportList class_list(const std::vector<ClassShare>& classes) {
  ReportList list;
  for (const ClassShare& share : classes) {
    FieldSet fields;
    fields.add("name", share.name).add("count", share.count).add("bytes", share.bytes);
    if (share.retained_bytes != 0) fields.add("retained_bytes", share.retained_bytes);
    list.push_back(fields.finish());
  }
  return list;
}

ReportList retainer_list(const HeapAnalysis& heap) {
  constexpr std::array<const char*, 3> kKinds = {"whole", "rest", "shared"};
  ReportList list;
  for (const Retainer& row : heap.retainers) {
    ReportList paths, lines;
    for (const HeapPath& path : row.paths) paths.emplace_back().content = path.text;
    for (const auto& [place, bytes] : row.lines) {
      lines.push_back(FieldSet()
                          .add("source", std::string(place.source))
                          .add("line", place.line)
                          .add("bytes", bytes)
                          .finish());
    }
    list.push_back(FieldSet()
                       .add("path", row.title())
                       .add("type", row.type)
                       .add("self_bytes", row.self_bytes)
                       .add("retained_bytes", row.retained_bytes)
                       .add("retained_count", row.retained_count)
                       .add("kind", std::string(kKinds[index_of(row.kind)]))
                       .add("root", row.paths.front().root)
                       .add("paths", std::move(paths))
                       .add("classes", class_list(row.classes))
                       .add("lines", std::move(lines))
                       .finish());
  }
  return list;
}

ReportValue heap_fields(const HeapAnalysis& heap) {
  return FieldSet()
      .add("bytes", heap.total_bytes())
      .add("count", heap.object_count)
      .add("vm_bytes", heap.graph.heap_bytes)
      .add("sizes", std::string(accuracy_name(heap.graph.sizes_are_estimates ? Accuracy::Estimated
                                                                             : Accuracy::Exact)))
      .add("classes", class_list(heap.by_class))
      .finish();
}

ReportList finding_list(const Profile& profile) {
  ReportList list;
  for (const Finding& finding : findings_of(profile)) {
    list.push_back(FieldSet()
                       .add("kind", std::string(finding.kind))
                       .add("source", profile.function(finding.where.function).source)
                       .add("line", finding.where.line)
                       .add("share", finding.share)
                       .add("message", finding.message)
                       .finish());
  }
  return list;
}

ReportValue jit_fields(const Profile& profile) {
  FieldSet fields;
  for (const JitShare& share : jit_shares(profile)) fields.add(share.key, share.time_ns);
  return fields.finish();
}

ReportList task_list(const Profile& profile) {
  ReportList list;
  for (const Task& task : task_rows(profile)) {
    list.push_back(FieldSet()
                       .add("name", task.name)
                       .add("count", task.count)
                       .add("resumes", task.resumes)
                       .add("run_ns", task.run_ns)
                       .add("longest_run_ns", task.longest_run_ns)
                       .finish());
  }
  return list;
}

ReportValue frame_fields(const FrameFigures& frames) {
  ReportList slowest;
  for (const SlowFrame& frame : frames.slowest) {
    slowest.push_back(
        FieldSet().add("index", frame.index).add("duration_ns", frame.duration_ns).finish());
  }
  return FieldSet()
      .add("count", frames.durations.count)
      .add("mean_ns", frames.durations.mean_ns())
      .add("p99_ns", frames.durations.percentile_ns(0.99))
      .add("max_ns", frames.durations.max_ns)
      .add("slowest", std::move(slowest))
      .finish();
}

ReportList metric_list(const std::vector<Metric>& metrics) {
  ReportList list;
  for (const Metric& metric : metrics) {
    FieldSet fields;
    fields.add("name", metric.name).add("unit", metric.unit).add("count", metric.count);
    if (metric.skipped > 0) fields.add("skipped", metric.skipped);
    if (metric.count > 0) {
      fields.add("last", metric.last).add("min", metric.min).add("max", metric.max);
      fields.add("mean", metric.sum / static_cast<double>(metric.count));
    }
    list.push_back(fields.finish());
  }
  return list;
}

ReportList note_list(const Profile& profile) {
  ReportList list;
  for (const Note& note : notes_of(profile)) {
    list.push_back(FieldSet()
                       .add("level", std::string(note.warning ? "warning" : "note"))
                       .add("text", note.text)
                       .finish());
  }
  return list;
}

FieldSet& add_line(const Profile& profile, SourceLine where, FieldSet& fields) {
  return fields.add("source", profile.function(where.function).source).add("line", where.line);
}

ReportList zone_list(const Profile& profile) {
  std::map<FunctionId, ReportList> slowest;
  const bool has_gc = profile.figures.has(Figure::Gc);
  for (const ZoneRun* run : slowest_runs(profile)) {
    if (slowest[run->zone].size() == ZoneRun::kSlowestOfZone) continue;
    FieldSet fields;
    fields.add("start_ns", run->start_ns).add("duration_ns", run->duration_ns);
    fields.add("running_ns", run->running_ns()).add("suspended_ns", run->suspended_ns);
    fields.add("held_up_ns", run->held_up_ns);
    if (has_gc) fields.add("gc_ns", run->gc_ns);
    if (run->where.function != FunctionId::None) add_line(profile, run->where, fields);
    slowest[run->zone].push_back(fields.add("text", run->text).finish());
  }
  ReportList list;
  for (const auto& [zone, times, gc, suspended] : zone_rows(profile)) {
    FieldSet fields;
    fields.add("name", profile.function(zone).name).add("count", times.count);
    fields.add("total_ns", times.total_ns).add("mean_ns", times.mean_ns());
    fields.add("p50_ns", times.percentile_ns(0.5)).add("p99_ns", times.percentile_ns(0.99));
    fields.add("max_ns", times.max_ns).add("running_ns", times.total_ns - gc - suspended);
    if (has_gc) fields.add("gc_ns", gc);
    fields.add("suspended_ns", suspended).add("slowest", std::move(slowest[zone]));
    list.push_back(fields.finish());
  }
  return list;
}

ReportList wait_list(const Profile& profile) {
  ReportList list;
  for (const Wait& wait : wait_rows(profile)) {
    FieldSet fields;
    add_line(profile, wait.where, fields).add("count", wait.count);
    list.push_back(fields.add("total_ns", wait.total_ns).add("max_ns", wait.max_ns).finish());
  }
  return list;
}

ReportValue accuracy_fields(const Figures& figures) {
  constexpr std::array<const char*, kFigureCount> kKeys = {"time",
                                                           "cpu_time",
                                                           "line_time",
                                                           "allocations",
                                                           "allocations_by_stack",
                                                           "live_heap",
                                                           "live_heap_by_stack",
                                                           "calls",
                                                           "calls_by_stack",
                                                           "tasks",
                                                           "gc",
                                                           "compiled",
                                                           "peak",
                                                           "peak_by_stack",
                                                           "work",
                                                           "work_by_stack",
                                                           "waits",
                                                           "suspended"};
  FieldSet fields;
  for (std::size_t i = 0; i < kFigureCount; ++i) {
    if (figures.accuracy[i] == Accuracy::Absent) continue;
    fields.add(kKeys[i], std::string(accuracy_name(figures.accuracy[i])));
  }
  return fields.finish();
}

}  // namespace

std::string_view reported_source(const Function& function) {
  if (function.kind == FunctionKind::Builtin && function.source.empty()) return "[C]";
  return function.source;
}

ReportValue report_data(const Profile& profile) {
  const Figures& figures = profile.figures;
  // Before any run, the lists are there and empty, so that a script's loops over them still work.
  const bool empty = figures == Figures{};
  const auto knows = [&](Figure figure) { return empty || figures.has(figure); };
  const bool is_run = empty || profile.mode;

  FieldSet fields;
  fields.add("format_version", kReportFormatVersion);
  if (profile.mode) fields.add("mode", std::string(mode_name(*profile.mode)));
  if (!profile.vm.empty()) fields.add("vm", profile.vm);
  if (profile.count_scale != 0) fields.add("unit", std::string("count"));
  if (is_run) {
    fields.add("wall_time_ns", profile.wall_time_ns).add("cpu_time_ns", profile.cpu_time_ns);
    fields.add("overhead_ns", profile.overhead_ns).add("outside_ns", profile.outside_ns);
    if (knows(Figure::Time)) fields.add("samples", profile.samples);
    fields.add("total_events", profile.events.size() + profile.omitted_events);
    fields.add("dropped_events", profile.dropped_events);
  }
  if (knows(Figure::Calls)) {
    fields.add("event_counts", event_count_fields(profile));
  }
  const bool has_work = figures.has(Figure::Work);
  if (has_work)
    fields.add("work", total_weight(profile, Weight::Work))
        .add("work_version", profile.work_version);
  if (profile.mode != Mode::Metrics || has_work) fields.add("functions", function_list(profile));
  if (knows(Figure::Allocations)) {
    fields.add("allocations", allocation_list(profile, type_rows(profile)));
  }
  if (knows(Figure::LineTime) || has_work) fields.add("lines", line_list(profile));
  if (knows(Figure::LineTime)) fields.add("findings", finding_list(profile));
  if (const auto heap = analyse_heap(profile)) {
    fields.add("retainers", retainer_list(*heap)).add("heap", heap_fields(*heap));
  }
  if (knows(Figure::Tasks)) fields.add("tasks", task_list(profile));
  if (knows(Figure::Zones)) fields.add("zones", zone_list(profile));
  if (knows(Figure::Waits)) fields.add("waits", wait_list(profile));
  if (figures.has(Figure::Compiled)) fields.add("jit", jit_fields(profile));
  if (knows(Figure::Gc)) fields.add("gc", gc_fields(profile.gc));
  if (!knows(Figure::Gc) && figures.has(Figure::Peak)) {
    fields.add("gc", FieldSet()
                         .add("peak_heap_bytes", profile.gc.peak_heap_bytes)
                         .add("peak_at_ns", profile.gc.peak_at_ns)
                         .finish());
  }
  if (is_run) {
    fields.add("frames", frame_fields(profile.frames));
    fields.add("metrics", metric_list(profile.metrics));
  }
  return fields.add("accuracy", accuracy_fields(figures)).add("notes", note_list(profile)).finish();
}

}  // namespace perilune::profiler
