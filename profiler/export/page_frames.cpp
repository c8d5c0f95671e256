#include <algorithm>
#include <cmath>

#include "profiler/analysis/keyed_rows.h"
#include "profiler/export/page_data.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// These keep the page to a few megabytes, and its plots to what a reader would scroll through.
constexpr std::size_t kPageFrameNodes = 100'000;
constexpr std::size_t kPageColumns = 48;

// Neighbouring frames of one worker, for which the slowest stands, so that no spike is lost.
struct PlotPoint {
  const Frame* slowest;
  std::size_t worker;
  std::vector<double> values;  // NaN for a gap.
};

class FramePlots {
 public:
  FramePlots(const Profile& profile, std::size_t limit)
      : profile_(profile), limit_(limit), metrics_(std::min(profile.metrics.size(), kPageColumns)) {
    // A worker keeps its line when its program restarts.
    KeyedRows<std::string> keys;
    for (const Worker& worker : profile.workers) {
      line_of_worker_.push_back(keys.place(worker_names_, worker.name, worker.name));
    }
    if (profile.workers.empty())
      line_of_worker_.push_back(keys.place(worker_names_, "", std::string()));
    gather_points();
  }

  void write(std::span<const Weight> weights, JsonWriter& json) const {
    json.begin_object().field("count", profile_.frames.kept.size());
    json.column("workerNames", worker_names_, printable);
    json.column("workers", points_, [](const PlotPoint& point) { return point.worker; });
    json.column("indices", points_, [](const PlotPoint& point) { return point.slowest->index; });
    json.column("marked", points_, [](const PlotPoint& point) { return point.slowest->marked; });
    json.column("starts", points_, [](const PlotPoint& point) { return point.slowest->start_ns; });
    json.column("durations", points_,
                [](const PlotPoint& point) { return point.slowest->duration_ns; });
    json.key("columns").begin_array();
    for (std::size_t i = 0; i < metrics_ + profile_.system_metrics.size(); ++i) {
      const Metric& metric =
          i < metrics_ ? profile_.metrics[i] : profile_.system_metrics[i - metrics_];
      json.begin_object().field("name", printable(metric.name));
      json.field("unit", printable(metric.unit)).field("isSystem", i >= metrics_);
      json.column("values", points_, [i](const PlotPoint& point) { return point.values[i]; });
      json.end_object();
    }
    json.end_array();
    write_pauses(json);
    write_trees(weights, json);
    json.end_object();
  }

 private:
  void gather_points() {
    const std::vector<Frame>& frames = profile_.frames.kept;
    const std::size_t per_point = (frames.size() + limit_ - 1) / limit_;
    std::vector<std::size_t> seen(worker_names_.size());
    std::vector<std::size_t> open_point(worker_names_.size());
    for (const Frame& frame : frames) {
      const std::size_t worker = line_of_worker_[index_of(frame.worker)];
      if (seen[worker]++ % per_point == 0) {
        open_point[worker] = points_.size();
        points_.push_back(
            {&frame, worker, std::vector<double>(metrics_ + profile_.system_metrics.size(), NAN)});
      }
      PlotPoint& point = points_[open_point[worker]];
      if (frame.duration_ns > point.slowest->duration_ns) point.slowest = &frame;
      const auto take = [&](std::size_t column, double value) {
        if (point.slowest == &frame || std::isnan(point.values[column]))
          point.values[column] = value;
      };
      for (const auto [column, value] : frame.metrics) {
        if (column < metrics_) take(column, value);
      }
      for (const auto [column, value] : frame.system) take(metrics_ + column, value);
    }
    std::ranges::sort(points_, {}, [](const PlotPoint& point) { return point.slowest->start_ns; });
  }

  void write_pauses(JsonWriter& json) const {
    const auto is_pause = [](const Event& event) { return event.kind == EventKind::GcPause; };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(profile_.events, is_pause));
    const std::size_t per_point = (count + limit_ - 1) / limit_;
    std::vector<const Event*> longest;
    std::size_t seen = 0;
    for (const Event& event : profile_.events) {
      if (!is_pause(event) || points_.empty()) continue;
      if (seen++ % per_point == 0) longest.push_back(&event);
      if (event.value > longest.back()->value) longest.back() = &event;
    }
    json.key("pauses").begin_object();
    json.column("starts", longest, [](const Event* pause) { return pause->timestamp_ns; });
    json.column("durations", longest, [](const Event* pause) { return pause->value; });
    json.end_object();
  }

  // The slowest frames come first in the share of trees.
  void write_trees(std::span<const Weight> weights, JsonWriter& json) const {
    std::vector<std::pair<Nanoseconds, std::size_t>> order;
    for (const PlotPoint& point : points_)
      order.emplace_back(-point.slowest->duration_ns, order.size());
    std::sort(order.begin(), order.end());
    std::size_t room = weights.empty() ? 0 : kPageFrameNodes;
    json.key("trees").begin_array();
    for (const auto& [duration, point] : order) {
      const std::vector<TreeNode>& nodes = points_[point].slowest->tree.nodes;
      if (nodes.size() > room) continue;
      room -= nodes.size();
      json.begin_object().field("point", point);
      json.column("parents", nodes, [](const TreeNode& node) { return index_of(node.parent); });
      json.column("functions", nodes, [](const TreeNode& node) { return index_of(node.function); });
      json.key("costs").begin_array();
      for (const Weight weight : weights) {
        json.begin_array();
        for (const TreeNode& node : nodes) json.value(node.self[weight]);
        json.end_array();
      }
      json.end_array().end_object();
    }
    json.end_array();
  }

  const Profile& profile_;
  std::size_t limit_;
  std::size_t metrics_;
  std::vector<std::string> worker_names_;
  std::vector<std::size_t> line_of_worker_;
  std::vector<PlotPoint> points_;
};

}  // namespace

void write_page_frames(const Profile& profile, std::span<const Weight> weights, std::size_t limit,
                       JsonWriter& json) {
  FramePlots(profile, limit).write(weights, json);
}

}  // namespace perilune::profiler
