#include "profiler/analysis/frames.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {
namespace {

void tidy_columns(std::vector<Metric>& columns, std::vector<Frame>& frames,
                  std::vector<MetricValue> Frame::* values) {
  constexpr std::uint32_t kDropped = UINT32_MAX;
  std::vector<std::uint32_t> order;
  for (std::uint32_t i = 0; i < columns.size(); ++i) {
    if (columns[i].count + columns[i].skipped > 0) order.push_back(i);
  }
  std::ranges::sort(order, {},
                    [&](std::uint32_t i) { return std::tie(columns[i].name, columns[i].unit); });
  std::vector<Metric> ordered;
  std::vector<std::uint32_t> moved_to(columns.size(), kDropped);
  for (const std::uint32_t column : order) {
    moved_to[column] = static_cast<std::uint32_t>(ordered.size());
    ordered.push_back(std::move(columns[column]));
  }
  columns = std::move(ordered);
  for (Frame& frame : frames) {
    for (MetricValue& value : frame.*values) value.column = moved_to[value.column];
    std::erase_if(frame.*values, [](const MetricValue& value) { return value.column == kDropped; });
    std::ranges::sort(frame.*values, {}, &MetricValue::column);
  }
}

void drop_superseded_slices(std::vector<Frame>& frames) {
  std::vector<Frame> firsts;
  for (const Frame& frame : frames) {
    if (!frame.marked || frame.index != 1) continue;
    firsts.push_back({frame.worker, 1, true, frame.start_ns, frame.duration_ns});
  }
  std::erase_if(frames, [&](const Frame& frame) {
    return !frame.marked && std::ranges::any_of(firsts, [&](const Frame& first) {
      return supersedes(first, frame);
    });
  });
}

}  // namespace

FlameTree sum_of_trees(std::span<const Frame> frames) {
  TreeBuilder builder;
  std::vector<NodeId> moved_to;
  for (const Frame& frame : frames) {
    moved_to.assign(1, NodeId::Root);
    for (const TreeNode& node : std::span(frame.tree.nodes).subspan(1)) {
      moved_to.push_back(builder.child(moved_to[index_of(node.parent)], node.function));
      builder.self(moved_to.back()) += node.self;
    }
  }
  return std::move(builder).finish();
}

std::int64_t cost_of(const Frame& frame, Weight weight) {
  if (weight == Weight::Time) return frame.duration_ns;
  std::int64_t cost = 0;
  for (const TreeNode& node : frame.tree.nodes) cost += node.self[weight];
  return cost;
}

void add_value(Metric& metric, double value) {
  metric.last = value;
  if (std::isnan(value)) {
    ++metric.skipped;
    return;
  }
  metric.min = metric.count == 0 ? value : std::min(metric.min, value);
  metric.max = metric.count == 0 ? value : std::max(metric.max, value);
  metric.sum += value;
  ++metric.count;
}

void add_duration(FrameFigures& figures, const Frame& frame) {
  figures.durations.add(frame.duration_ns);
  std::vector<SlowFrame>& slowest = figures.slowest;
  if (slowest.size() == FrameFigures::kSlowestFrames) {
    if (frame.duration_ns <= slowest.back().duration_ns) return;
    slowest.pop_back();
  }
  slowest.insert(
      std::ranges::upper_bound(slowest, frame.duration_ns, std::greater(), &SlowFrame::duration_ns),
      {frame.worker, frame.index, frame.duration_ns});
}

void tidy_columns(Profile& profile) {
  tidy_columns(profile.metrics, profile.frames.kept, &Frame::metrics);
  tidy_columns(profile.system_metrics, profile.frames.kept, &Frame::system);
}

bool supersedes(const Frame& first, const Frame& frame) {
  return !frame.marked && frame.worker == first.worker && frame.start_ns >= first.start_ns &&
         frame.start_ns < first.start_ns + first.duration_ns;
}

void summarize_frames(Profile& profile) {
  FrameFigures& frames = profile.frames;
  drop_superseded_slices(frames.kept);
  frames.durations = {};
  frames.slowest.clear();
  for (auto* columns : {&profile.metrics, &profile.system_metrics}) {
    for (Metric& column : *columns) column = {.name = column.name, .unit = column.unit};
  }
  // Slices would blur the durations of true frames.
  const bool has_marks = std::ranges::any_of(frames.kept, &Frame::marked);
  for (const Frame& frame : frames.kept) {
    if (frame.marked == has_marks) add_duration(frames, frame);
    for (const auto [column, value] : frame.metrics) add_value(profile.metrics[column], value);
    for (const auto [column, value] : frame.system)
      add_value(profile.system_metrics[column], value);
  }
  tidy_columns(profile);
}

void rebuild_from_frames(Profile& profile) {
  std::vector<NodeId> to_root(profile.tree.nodes.size());
  replace_tree(profile, {sum_of_trees(profile.frames.kept), std::move(to_root)});
  std::erase_if(profile.events, [](const Event& event) { return event.kind == EventKind::Sample; });
  for (const Figure figure :
       {Figure::LineTime, Figure::Allocations, Figure::LiveHeap, Figure::LiveHeapByStack,
        Figure::Calls, Figure::Tasks, Figure::Peak, Figure::PeakByStack, Figure::Work,
        Figure::WorkByStack, Figure::Waits, Figure::Zones}) {
    profile.figures[figure] = Accuracy::Absent;
  }
  profile.records.clear();
  profile.edges.clear();
  profile.lines.clear();
  profile.branches.clear();
  profile.sites.clear();
  profile.zones.clear();
  profile.waits.clear();
  profile.event_counts = {};
  for (Task& task : profile.tasks) task = {.name = task.name};
  take_times_from_tree(profile);

  const Nanoseconds whole_run = std::max<Nanoseconds>(profile.wall_time_ns, 1);
  for (Worker& worker : profile.workers) worker = {worker.name, worker.process_id};
  profile.wall_time_ns = 0;
  for (const Frame& frame : profile.frames.kept) {
    profile.wall_time_ns += frame.duration_ns;
    if (profile.workers.empty()) continue;
    Worker& worker = profile.workers[index_of(frame.worker)];
    worker.wall_time_ns += frame.duration_ns;
    worker.cpu_time_ns += frame.tree.totals(Weight::Cpu).front();
  }
  const Nanoseconds inside = profile.tree.totals(Weight::Time).front();
  if (profile.figures.has(Figure::Time)) {
    profile.wall_time_ns = std::max(profile.wall_time_ns, inside);
    profile.outside_ns = profile.wall_time_ns - inside;
  }
  profile.figures[Figure::Compiled] = Accuracy::Absent;
  profile.overhead_ns = profile.put_aside_ns = 0;
  profile.cpu_time_ns = profile.tree.totals(Weight::Cpu).front();
  const double share = static_cast<double>(profile.wall_time_ns) / static_cast<double>(whole_run);
  profile.samples =
      static_cast<std::uint64_t>(static_cast<double>(profile.samples) * std::min(share, 1.0));
}

}  // namespace perilune::profiler
