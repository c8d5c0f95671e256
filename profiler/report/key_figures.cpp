#include "profiler/report/key_figures.h"

#include <span>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/jit_shares.h"
#include "profiler/heap/analysis.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

std::string wall_time_detail(const Profile& profile) {
  std::string detail;
  const auto add = [&](Nanoseconds time, const char* what) {
    if (time > 0) absl::StrAppend(&detail, detail.empty() ? "" : ", ", format_duration(time), what);
  };
  add(profile.overhead_ns, " in probes");
  add(profile.outside_ns, " outside the VM");
  return detail;
}

std::string cpu_time_detail(const Profile& profile) {
  const Nanoseconds wall = profile.wall_time_ns;
  std::string detail = format_percent(profile.cpu_time_ns, wall) + " of wall time";
  if (profile.put_aside_ns > wall / 10) {
    absl::StrAppend(&detail, "; for ", format_percent(profile.put_aside_ns, wall),
                    " no processor was free");
  }
  return detail;
}

void add_heap_figure(const Profile& profile, const char* title, Weight bytes, Weight count,
                     std::vector<KeyFigure>& figures) {
  const Accuracy accuracy = accuracy_by_function(profile.figures, bytes);
  if (accuracy == Accuracy::Absent) return;
  figures.push_back({title, format_bytes(total_weight(profile, bytes)),
                     format_count_of(total_weight(profile, count), "allocation") +
                         (accuracy == Accuracy::Exact ? "" : ", estimated")});
}

void add_collector_figures(const Profile& profile, std::vector<KeyFigure>& figures) {
  const Histogram& pauses = profile.gc.pauses;
  std::string detail = format_count_of(static_cast<std::int64_t>(pauses.count), "pause");
  if (pauses.count > 0) detail += ", longest " + format_duration(pauses.max_ns);
  if (profile.figures.has(Figure::Gc)) {
    figures.push_back({"GC time", format_duration(pauses.total_ns), detail});
  }
  if (profile.gc.peak_heap_bytes == 0) return;
  figures.push_back(
      {"Peak heap", format_bytes(static_cast<std::int64_t>(profile.gc.peak_heap_bytes)),
       profile.gc.peak_at_ns > 0 ? "after " + format_duration(profile.gc.peak_at_ns) : ""});
}

KeyFigure jit_figure(const Profile& profile) {
  const std::int64_t whole = total_weight(profile, Weight::Time);
  const auto shares = jit_shares(profile);
  KeyFigure figure{"Compiled", format_percent(shares.front().time_ns, whole)};
  for (const JitShare& share : std::span(shares).subspan(1)) {
    absl::StrAppend(&figure.detail, figure.detail.empty() ? "" : ", ", share.title, " ",
                    format_percent(share.time_ns, whole));
  }
  return figure;
}

std::vector<KeyFigure> figures_of_folded_stacks(const Profile& profile) {
  std::vector<KeyFigure> figures;
  for (const Weight weight : stack_weights(profile)) {
    const Measure measure = Measure::of(profile, weight);
    figures.push_back(
        {"Total", measure.format(total_weight(profile, weight)), std::string(measure.title)});
  }
  std::int64_t stacks = 0;
  for (const TreeNode& node : profile.tree.nodes) stacks += node.self != Weights{} ? 1 : 0;
  figures.push_back({"Stacks", format_count(stacks)});
  return figures;
}

}  // namespace

std::vector<KeyFigure> key_figures(const Profile& profile) {
  if (const auto heap = profile.mode ? nullptr : analyse_heap(profile)) {
    return {
        {"Heap", format_bytes(heap->total_bytes()), format_count_of(heap->object_count, "object")}};
  }
  if (!profile.mode) return figures_of_folded_stacks(profile);
  std::vector<KeyFigure> figures = {
      {"Wall time", format_duration(profile.wall_time_ns), wall_time_detail(profile)},
      {"CPU time", format_duration(profile.cpu_time_ns), cpu_time_detail(profile)}};
  if (profile.figures.has(Figure::Compiled)) figures.push_back(jit_figure(profile));
  if (profile.figures.has(Figure::Calls)) {
    std::int64_t called = 0;
    for (const CallRecord& record : profile.records) called += record.calls > 0 ? 1 : 0;
    figures.push_back({"Calls", format_count(total_weight(profile, Weight::Calls)),
                       "to " + format_count_of(called, "function")});
  }
  if (profile.figures.has(Figure::Work)) {
    const std::vector<LineRow> rows = line_rows(profile, Weight::Work);
    const auto ran = std::ranges::count_if(rows, [](const LineRow& row) { return row.hits > 0; });
    figures.push_back(
        {"Work", format_count(total_weight(profile, Weight::Work)),
         "on " + format_count(ran) + " of " +
             format_count_of(std::ranges::count_if(rows, &LineRow::is_counted), "line")});
  }
  add_heap_figure(profile, "Allocated", Weight::AllocBytes, Weight::AllocCount, figures);
  add_heap_figure(profile, "Still alive", Weight::LiveBytes, Weight::LiveCount, figures);
  add_collector_figures(profile, figures);
  if (const Histogram& frames = profile.frames.durations;
      frames.count > 1 && std::ranges::any_of(profile.frames.kept, &Frame::marked)) {
    figures.push_back({"Frames", format_count(static_cast<std::int64_t>(frames.count)),
                       "mean " + format_duration(frames.mean_ns()) + ", slowest " +
                           format_duration(frames.max_ns)});
  }
  return figures;
}

std::string profile_title(const Profile& profile) {
  return profile.program.empty() ? "Profile" : profile.program;
}

std::string profile_method(const Profile& profile) {
  if (!profile.mode && !profile.heaps.empty()) return profile.vm + ", heap snapshot";
  if (!profile.mode) return profile.tree.nodes.size() > 1 ? "folded stacks" : "empty";
  std::string method = profile.vm.empty() ? "mode " : profile.vm + ", mode ";
  method += mode_name(*profile.mode);
  if (*profile.mode != Mode::Metrics) {
    absl::StrAppend(&method, ", ",
                    format_count_of(static_cast<std::int64_t>(profile.samples), "sample"));
    // A JIT compiler is sampled at the kernel's rate.
    if (profile.hz > 0 && !profile.figures.has(Figure::Compiled))
      absl::StrAppend(&method, " at ", profile.hz, " Hz");
  }
  if (profile.workers.size() > 1)
    absl::StrAppend(&method, ", ", profile.workers.size(), " workers");
  return method;
}

}  // namespace perilune::profiler
