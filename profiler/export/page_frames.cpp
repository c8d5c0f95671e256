#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/frames.h"
#include "profiler/analysis/narrowing/prune.h"
#include "profiler/export/page_data.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// These keep the page to a few megabytes, and its plots to what a reader would scroll through.
constexpr std::size_t kPageFrameNodes = 100'000;
constexpr std::size_t kPageColumns = 48;
constexpr std::size_t kPageStretches = 100, kNodesOfStretch = 400;
constexpr std::size_t kListedFrames = 10;
// Frames follow one another at once, so a longer time between two is a gap.
constexpr Nanoseconds kShortestGap = 100'000'000;

// One line of the plots: a worker, and those of its name that follow it when its program restarts.
struct Lane {
  std::string name;
  std::int64_t process = 0;  // Only if others of that name run at the same time.
};

// Neighbouring frames of one lane. The slowest stands for them, and each metric keeps its least and
// greatest, so that no spike is lost.
struct PlotPoint {
  const Frame* slowest;
  std::size_t lane;
  bool follows_gap;
  std::vector<double> least, greatest, last;  // NaN for none.
};

class FramePlots {
 public:
  FramePlots(const Profile& profile, std::size_t limit)
      : profile_(profile), limit_(limit), metrics_(std::min(profile.metrics.size(), kPageColumns)) {
    find_lanes();
    gather_points();
  }

  void write(std::span<const Weight> weights, JsonWriter& json) const {
    json.begin_object().field("count", profile_.frames.kept.size()).key("lanes").begin_array();
    for (const auto& [name, process] : lanes_) {
      json.begin_object().field("name", printable(name)).field("process", process).end_object();
    }
    // Released readers of /data/frames know the lanes by this.
    json.end_array().column("workerNames", lanes_,
                            [](const Lane& lane) { return printable(lane.name); });
    json.column("restarts", restarts_, std::identity());
    json.column("workers", points_, [](const PlotPoint& point) { return point.lane; });
    json.column("gaps", points_, [](const PlotPoint& point) { return point.follows_gap; });
    json.column("indices", points_, [](const PlotPoint& point) { return point.slowest->index; });
    json.column("marked", points_, [](const PlotPoint& point) { return point.slowest->marked; });
    json.column("starts", points_, [](const PlotPoint& point) { return point.slowest->start_ns; });
    json.column("durations", points_,
                [](const PlotPoint& point) { return point.slowest->duration_ns; });
    write_columns(json);
    write_pauses(json);
    write_ranking("slowest", Weight::Time, json);
    write_ranking("busiest", Weight::Cpu, json);
    if (write_trees(weights, json) < profile_.frames.kept.size() && !weights.empty()) {
      write_stretches(weights, json);
    }
    json.end_object();
  }

 private:
  [[nodiscard]] std::size_t lane_of(const Frame& frame) const {
    return lane_of_worker_[index_of(frame.worker)];
  }

  void find_lanes() {
    std::vector<Worker> workers = profile_.workers;
    if (workers.empty()) workers.emplace_back();
    // By name: the worker whose frame came last, and when that ended.
    std::map<std::string_view, std::pair<WorkerId, Nanoseconds>> latest;
    std::map<std::string_view, bool> overlaps;
    for (const Frame& frame : profile_.frames.kept) {
      const std::string_view name = workers[index_of(frame.worker)].name;
      auto& [worker, end] = latest.try_emplace(name, frame.worker, frame.start_ns).first->second;
      if (worker != frame.worker && frame.start_ns < end) overlaps[name] = true;
      worker = frame.worker;
      end = std::max(end, frame.start_ns + frame.duration_ns);
    }
    KeyedRows<std::string> keys;
    for (const Worker& worker : workers) {
      const Lane lane{worker.name, overlaps[worker.name] ? worker.process_id : 0};
      lane_of_worker_.push_back(
          keys.place(lanes_, absl::StrCat(lane.process, ":", lane.name), lane));
    }
  }

  void gather_points() {
    struct Progress {
      const Frame* last = nullptr;
      std::size_t point = 0, frames = 0;
    };
    const std::vector<Frame>& frames = profile_.frames.kept;
    const std::size_t per_point = (frames.size() + limit_ - 1) / limit_;
    const std::vector<double> none(metrics_ + profile_.system_metrics.size(), NAN);
    std::vector<Progress> lanes(lanes_.size());
    for (const Frame& frame : frames) {
      Progress& lane = lanes[lane_of(frame)];
      const Frame* const last = std::exchange(lane.last, &frame);
      const bool restarts = last != nullptr && last->worker != frame.worker;
      if (restarts && restarts_.size() < limit_) restarts_.push_back(frame.start_ns);
      const bool follows_gap =
          last != nullptr && points_.size() < 2 * limit_ &&
          (restarts || frame.start_ns - last->start_ns - last->duration_ns > kShortestGap);
      if (follows_gap) lane.frames = 0;
      if (lane.frames++ % per_point == 0) {
        lane.point = points_.size();
        points_.push_back({&frame, lane_of(frame), follows_gap, none, none, none});
      }
      PlotPoint& point = points_[lane.point];
      if (frame.duration_ns > point.slowest->duration_ns) point.slowest = &frame;
      const auto take = [&](std::size_t column, double value) {
        point.least[column] = std::fmin(point.least[column], value);
        point.greatest[column] = std::fmax(point.greatest[column], value);
        point.last[column] = value;
      };
      for (const auto [column, value] : frame.metrics) {
        if (column < metrics_) take(column, value);
      }
      for (const auto [column, value] : frame.system) take(metrics_ + column, value);
    }
    std::ranges::sort(points_, {}, [](const PlotPoint& point) { return point.slowest->start_ns; });
  }

  void write_columns(JsonWriter& json) const {
    json.key("columns").begin_array();
    for (std::size_t i = 0; i < metrics_ + profile_.system_metrics.size(); ++i) {
      const Metric& metric =
          i < metrics_ ? profile_.metrics[i] : profile_.system_metrics[i - metrics_];
      json.begin_object().field("name", printable(metric.name));
      json.field("unit", printable(metric.unit)).field("isSystem", i >= metrics_);
      json.column("values", points_, [i](const PlotPoint& point) { return point.last[i]; });
      if (points_.size() < profile_.frames.kept.size()) {
        json.column("least", points_, [i](const PlotPoint& point) { return point.least[i]; });
        json.column("greatest", points_, [i](const PlotPoint& point) { return point.greatest[i]; });
      }
      json.end_object();
    }
    json.end_array().key("unplotted").begin_array();
    for (const Metric& metric : std::span(profile_.metrics).subspan(metrics_)) {
      json.begin_object()
          .field("name", printable(metric.name))
          .field("last", metric.last)
          .end_object();
    }
    json.end_array();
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

  // The first few of each lane.
  void write_ranking(std::string_view key, Weight weight, JsonWriter& json) const {
    std::vector<const Frame*> frames;
    frames.reserve(profile_.frames.kept.size());
    for (const Frame& frame : profile_.frames.kept) frames.push_back(&frame);
    keep_first_by(frames, SIZE_MAX, [&](const Frame* frame) { return -cost_of(*frame, weight); });
    std::vector<std::size_t> listed(lanes_.size());
    json.key(key).begin_array();
    for (const Frame* frame : frames) {
      if (++listed[lane_of(*frame)] > kListedFrames) continue;
      json.begin_object().field("lane", lane_of(*frame)).field("index", frame->index);
      json.field("marked", frame->marked).field("start", frame->start_ns);
      json.field("duration", frame->duration_ns).field("cpu", cost_of(*frame, Weight::Cpu));
      json.key("metrics").begin_array();
      for (const auto [column, value] :
           std::span(frame->metrics).first(std::min(frame->metrics.size(), kPageColumns))) {
        json.begin_object().field("name", printable(profile_.metrics[column].name));
        json.field("value", value).end_object();
      }
      json.end_array().end_object();
    }
    json.end_array();
  }

  // Those of the frames that a reader can pick, the slowest first in the share. Says how many.
  std::size_t write_trees(std::span<const Weight> weights, JsonWriter& json) const {
    std::vector<const Frame*> frames;
    for (const Frame& frame : profile_.frames.kept) frames.push_back(&frame);
    keep_first_by(frames, kListedFrames, [](auto* frame) { return -cost_of(*frame, Weight::Cpu); });
    const std::vector<const Frame*> busiest = std::exchange(frames, {});
    for (const PlotPoint& point : points_) {
      if (std::ranges::count(busiest, point.slowest) == 0) frames.push_back(point.slowest);
    }
    keep_first_by(frames, SIZE_MAX, [](auto* frame) { return -frame->duration_ns; });
    frames.insert(frames.begin(), busiest.begin(), busiest.end());
    std::size_t room = weights.empty() ? 0 : kPageFrameNodes, written = 0;
    json.key("trees").begin_array();
    for (const Frame* frame : frames) {
      if (frame->tree.nodes.size() > room) continue;
      room -= frame->tree.nodes.size();
      ++written;
      json.begin_object().field("lane", lane_of(*frame)).field("from", frame->start_ns);
      write_page_tree(frame->tree, weights, json.field("to", frame->start_ns + frame->duration_ns));
      json.end_object();
    }
    json.end_array();
    return written;
  }

  // The trees of only the slower frames would skew the shares in a range. These have every frame.
  void write_stretches(std::span<const Weight> weights, JsonWriter& json) const {
    json.key("stretches").begin_array();
    const std::size_t length = (profile_.frames.kept.size() / kPageStretches) + 1;
    for (std::span<const Frame> rest = profile_.frames.kept; !rest.empty();) {
      const std::span<const Frame> frames = rest.first(std::min(length, rest.size()));
      rest = rest.subspan(frames.size());
      const FlameTree sum = sum_of_trees(frames);
      std::vector<double> scores;
      score_nodes(sum, weights, scores);
      json.begin_object().field("from", frames.front().start_ns);
      json.field("to", frames.back().start_ns + frames.back().duration_ns);
      write_page_tree(prune_tree(sum, scores, kNodesOfStretch).tree, weights, json);
      json.end_object();
    }
    json.end_array();
  }

  const Profile& profile_;
  std::size_t limit_;
  std::size_t metrics_;
  std::vector<Lane> lanes_;
  std::vector<std::size_t> lane_of_worker_;
  std::vector<PlotPoint> points_;
  std::vector<Nanoseconds> restarts_;
};

}  // namespace

void write_page_frames(const Profile& profile, std::span<const Weight> weights, std::size_t limit,
                       JsonWriter& json) {
  FramePlots(profile, limit).write(weights, json);
}

}  // namespace perilune::profiler
