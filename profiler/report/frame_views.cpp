// The views of a long run: its frames, its metrics and its workers.
#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/frames.h"
#include "profiler/analysis/long_runs.h"
#include "profiler/core/formatted.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"

namespace perilune::profiler {
namespace {

constexpr TextColumn::Align kLeft = TextColumn::Align::Left;
constexpr std::size_t kTrendColumns = 24;

std::string as_count(std::uint64_t count) { return format_count(static_cast<std::int64_t>(count)); }

std::string as_reading(double value, const std::string& unit) {
  if (std::isnan(value)) return "nan";
  if (unit == "bytes" && std::abs(value) < 0x1p62) return format_bytes(std::llround(value));
  return formatted("%.6g", value);
}

std::string worker_name_of(const Profile& profile, WorkerId worker) {
  return index_of(worker) < profile.workers.size() ? profile.workers[index_of(worker)].name : "";
}

// Bars for the mean of each run of neighbouring values.
std::string trend_of(const std::vector<double>& values) {
  constexpr std::array<std::string_view, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  if (values.size() < 2) return {};
  std::vector<double> means(std::min(kTrendColumns, values.size()));
  for (std::size_t bar = 0; bar < means.size(); ++bar) {
    const std::size_t first = bar * values.size() / means.size();
    const std::size_t end = (bar + 1) * values.size() / means.size();
    for (std::size_t i = first; i < end; ++i)
      means[bar] += values[i] / static_cast<double>(end - first);
  }
  const auto [low, high] = std::ranges::minmax(means);
  std::string bars;
  for (const double mean : means) {
    const double height = (mean - low) / (high - low) * (kBars.size() - 1);
    bars += kBars[std::isfinite(height) ? std::lround(height) : 0];
  }
  return bars;
}

void print_columns(const Profile& profile, const std::vector<Metric>& metrics,
                   std::vector<MetricValue> Frame::* values, TextPage& page) {
  std::vector<std::vector<double>> series(metrics.size());
  for (const Frame& frame : profile.frames.kept) {
    for (const auto [column, value] : frame.*values) {
      if (std::isfinite(value)) series[column].push_back(value);
    }
  }
  TextTable table{.columns = {{"name", kLeft},
                              {"last"},
                              {"min"},
                              {"mean"},
                              {"max"},
                              {"unit", kLeft},
                              {"count"},
                              {"trend", kLeft}}};
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const Metric& metric = metrics[i];
    const auto show = [&](double value) { return as_reading(value, metric.unit); };
    table.rows.push_back(
        {metric.name,
         {show(metric.last), Tone::Strong},
         show(metric.min),
         show(metric.sum / static_cast<double>(metric.count)),
         show(metric.max),
         metric.unit == "bytes" ? "" : metric.unit,
         as_count(metric.count) +
             (metric.skipped > 0 ? " and " + as_count(metric.skipped) + " NaN" : ""),
         {trend_of(series[i]), Tone::Faint}});
  }
  page.table(table);
}

// The function with the most cost of its own, and its share of the frame.
std::pair<Cell, Cell> heaviest_function(const Profile& profile, const Frame& frame, Weight weight) {
  std::vector<Nanoseconds> times(profile.functions.size());
  Nanoseconds whole = 0;
  for (const TreeNode& node : frame.tree.nodes) {
    times[index_of(node.function)] += node.self[weight];
    whole += node.self[weight];
  }
  if (whole == 0) return {};
  const auto most = std::ranges::max_element(times);
  return {percent_cell(*most, whole),
          function_cell(profile, static_cast<FunctionId>(most - times.begin()))};
}

std::string metrics_of(const Profile& profile, const Frame& frame) {
  constexpr std::size_t kShown = 6;
  std::string text;
  for (const auto [column, value] :
       std::span(frame.metrics).first(std::min(kShown, frame.metrics.size()))) {
    const Metric& metric = profile.metrics[column];
    absl::StrAppend(&text, text.empty() ? "" : " ", metric.name, "=",
                    as_reading(value, metric.unit));
  }
  return frame.metrics.size() > kShown ? text + " …" : text;
}

void print_slowest_frames(const Profile& profile, bool has_marks, const ReportOptions& options,
                          TextPage& page) {
  const std::size_t limit = options.rows_or(10);
  const Weight weight = options.weight;
  const Measure measure = Measure::of(profile, weight);
  std::vector<const Frame*> frames;
  for (const Frame& frame : profile.frames.kept) {
    if (frame.marked == has_marks) frames.push_back(&frame);
  }
  const bool is_ranked = has_marks || weight != Weight::Time;
  if (!is_ranked) std::ranges::reverse(frames);
  if (is_ranked)
    keep_first_by(frames, SIZE_MAX, [&](auto* frame) { return -cost_of(*frame, weight); });
  const std::string slowest =
      weight == Weight::Time ? "Slowest frames" : "Frames by " + std::string(measure.title);
  page.heading(is_ranked ? slowest : "Latest slices", "--from and --to open one");
  const bool has_trees = profile.figures.has(Figure::Time);
  TextTable table{
      .columns = {{"frame"},
                  {"at"},
                  {"duration"},
                  {.title = std::string(measure.title), .shown = weight != Weight::Time},
                  {.title = "GC", .shown = profile.figures.has(Figure::Gc)},
                  {"allocated"},
                  {"worker", kLeft, profile.workers.size() > 1},
                  {"share", TextColumn::Align::Right, has_trees},
                  {"heaviest function", kLeft, has_trees},
                  {"metrics", kLeft, !profile.metrics.empty()}}};
  for (const Frame* frame : std::span(frames).first(std::min(limit, frames.size()))) {
    const auto [share, function] = heaviest_function(profile, *frame, weight);
    table.rows.push_back({absl::StrCat(frame->index),
                          format_moment(frame->start_ns),
                          {format_duration(frame->duration_ns), Tone::Strong},
                          measure.format(cost_of(*frame, weight)),
                          format_duration(frame->gc_ns),
                          format_bytes(static_cast<std::int64_t>(frame->alloc_bytes)),
                          worker_name_of(profile, frame->worker),
                          share,
                          function,
                          metrics_of(profile, *frame)});
  }
  page.table(table);
  page.rows_left_out(table.rows.size(), frames.size());
}

std::string innermost_frames(const Profile& profile, NodeId node) {
  constexpr int kShown = 3;
  std::string text;
  for (int i = 0; i < kShown && node != NodeId::Root; ++i, node = profile.tree[node].parent) {
    text += (i > 0 ? " < " : "") + profile.function(profile.tree[node].function).label();
  }
  return text;
}

void print_long_runs(const Profile& profile, std::size_t limit, TextPage& page) {
  const std::vector<LongRun> runs = longest_runs(profile, limit);
  if (runs.empty()) return;
  page.heading("Longest runs of a coroutine", "with the stack most sampled in each");
  TextTable table{
      .columns = {
          {"run"}, {"at"}, {"worker", kLeft}, {"task", kLeft}, {"share"}, {"stack", kLeft}}};
  for (const LongRun& run : runs) {
    table.rows.push_back({{format_duration(run.duration_ns), Tone::Strong},
                          format_moment(run.start_ns),
                          worker_name_of(profile, run.worker),
                          profile.tasks[index_of(run.task)].name,
                          run.sampled_ns > 0 ? percent_cell(run.stack_ns, run.sampled_ns) : Cell(),
                          innermost_frames(profile, run.stack)});
  }
  page.table(table);
}

}  // namespace

void print_frames_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  const Histogram& durations = profile.frames.durations;
  const bool has_marks = std::ranges::any_of(profile.frames.kept, &Frame::marked);
  page.heading("Frames", has_marks || durations.count == 0 ? "" : "slices, as none was marked");
  if (durations.count == 0) return page.line("  no frame was marked");
  page.table({.columns = {{"", kLeft}, {}},
              .rows = {{"Count", as_count(durations.count)},
                       {"Mean", format_duration(durations.mean_ns())},
                       {"p50", format_duration(durations.percentile_ns(0.5))},
                       {"p99", format_duration(durations.percentile_ns(0.99))},
                       {"Max", format_duration(durations.max_ns)}}});
  print_slowest_frames(profile, has_marks, options, page);
}

void print_metrics_view(const Profile& profile, const ReportOptions& /*options*/, TextPage& page) {
  page.heading("Metrics", "one value a frame");
  if (profile.metrics.empty()) {
    page.line("  no metric was set");
  } else {
    print_columns(profile, profile.metrics, &Frame::metrics, page);
  }
  if (profile.system_metrics.empty()) return;
  page.heading("System readings");
  print_columns(profile, profile.system_metrics, &Frame::system, page);
}

void print_workers_view(const Profile& profile, const ReportOptions& options, TextPage& page) {
  page.heading("Workers");
  if (profile.workers.empty()) return page.line("  this profile names none");
  const bool has_samples = profile.figures.has(Figure::Time);
  TextTable table{.columns = {{"wall time"},
                              {"CPU time"},
                              {"busy"},
                              {"samples", TextColumn::Align::Right, has_samples},
                              {"process"},
                              {"worker", kLeft}}};
  const std::size_t shown = std::min(options.rows_or(50), profile.workers.size());
  for (const Worker& worker : std::span(profile.workers).last(shown)) {
    table.rows.push_back({format_duration(worker.wall_time_ns), format_duration(worker.cpu_time_ns),
                          percent_cell(worker.cpu_time_ns, worker.wall_time_ns),
                          as_count(worker.samples), absl::StrCat(worker.process_id), worker.name});
  }
  page.table(table);
  page.rows_left_out(shown, profile.workers.size());
  print_long_runs(profile, options.rows_or(10), page);
}

}  // namespace perilune::profiler
