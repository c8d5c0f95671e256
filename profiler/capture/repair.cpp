#include "profiler/capture/repair.h"

#include <algorithm>

namespace perilune::profiler {
namespace {

// Thirty-six years: leaves room to add a start time or a duration.
constexpr Nanoseconds kLatestTimestamp = Nanoseconds{1} << 60;
// Over a year, and a sum of them for a hundred workers still fits.
constexpr Nanoseconds kLongestCall = Nanoseconds{1} << 55;
constexpr std::int64_t kFinestCountScale = 1'000'000'000;
constexpr std::size_t kMostBuckets = 2048;

class Repair {
 public:
  explicit Repair(Profile& profile) : profile_(profile) {}

  bool run() {
    repair_run_figures();
    repair_tables();
    repair_tree(profile_.tree);
    repair_flat_records();
    for (GcPause& pause : profile_.gc.recent) repair_pause(pause);
    for (GcPause& pause : profile_.gc.longest) repair_pause(pause);
    repair_events(profile_.events);
    repair_events(profile_.outline);
    repair_requests();
    for (Frame& frame : profile_.frames.kept) repair_frame(frame);
    return changed_;
  }

 private:
  template <typename Id>
  void keep_below(std::size_t size, Id& id, Id fallback = {}) {
    if (index_of(id) < size || id == fallback) return;
    id = fallback;
    changed_ = true;
  }

  void repair_function(FunctionId& id, FunctionId fallback = FunctionId::Truncated) {
    keep_below(profile_.functions.size(), id, fallback);
  }

  static void repair_time(Nanoseconds& time) {
    time = std::clamp(time, -kLatestTimestamp, kLatestTimestamp);
  }

  void repair_run_figures() {
    for (Accuracy& accuracy : profile_.figures.accuracy)
      accuracy = std::min(accuracy, Accuracy::Exact);
    profile_.start_unix_ns = std::max<Nanoseconds>(profile_.start_unix_ns, 0);
    repair_time(profile_.gc.peak_at_ns);
    Stretch& stretch = profile_.stretch;
    repair_time(stretch.from_ns);
    repair_time(stretch.until_ns);
    stretch.unfinished_ns = std::clamp<Nanoseconds>(stretch.unfinished_ns, 0, kLongestCall);
    std::int64_t scale = profile_.count_scale == 0 ? 0 : 1;
    while (scale < std::min(profile_.count_scale, kFinestCountScale)) scale *= 10;
    profile_.count_scale = scale;
    for (Histogram* histogram : {&profile_.gc.pauses, &profile_.frames.durations}) {
      histogram->buckets.resize(std::min(histogram->buckets.size(), kMostBuckets));
    }
  }

  void repair_tables() {
    const std::vector<Function> reserved = reserved_functions();
    profile_.functions.resize(std::max(profile_.functions.size(), reserved.size()));
    std::ranges::copy(reserved, profile_.functions.begin());
    for (Function& function : profile_.functions) {
      function.kind = std::min(function.kind, FunctionKind::Foreign);
      if (function == Function{}) function.name = "(lost)";
    }
    if (profile_.tasks.empty()) profile_.tasks = Profile().tasks;
  }

  void repair_tree(FlameTree& tree) {
    if (tree.nodes.empty()) tree = {};
    tree.nodes[0] = {.self = tree.nodes[0].self};
    for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
      TreeNode& node = tree.nodes[i];
      keep_below(i, node.parent);
      if (node.function <= FunctionId::Root) keep_below(0, node.function, FunctionId::Truncated);
      repair_function(node.function);
    }
  }

  void repair_flat_records() {
    for (CallRecord& record : profile_.records) repair_function(record.function);
    for (CallEdge& edge : profile_.edges) {
      repair_function(edge.caller);
      repair_function(edge.callee);
    }
    for (LineRecord& line : profile_.lines) repair_function(line.where.function, FunctionId::None);
    for (Branch& branch : profile_.branches) repair_function(branch.where.function);
    std::vector<std::string>& types = profile_.allocation_types;
    for (AllocationSite& site : profile_.sites) {
      repair_function(site.function);
      repair_function(site.where.function, FunctionId::None);
      if (index_of(site.type) >= types.size()) types.resize(index_of(site.type) + 1, "(lost)");
    }
  }

  void repair_requests() {
    for (ZoneFigures& zone : profile_.zones) {
      repair_function(zone.zone);
      zone.durations.buckets.resize(std::min(zone.durations.buckets.size(), kMostBuckets));
    }
    for (ZoneRun& run : profile_.zone_runs) {
      repair_function(run.zone);
      repair_function(run.where.function, FunctionId::None);
      repair_time(run.start_ns);
      repair_tree(run.tree);
      keep_below(profile_.workers.size(), run.worker);
    }
    for (Wait& wait : profile_.waits) repair_function(wait.where.function, FunctionId::None);
    BlockedStack& stack = profile_.unfinished_stack;
    std::erase_if(stack.functions, [](FunctionId id) { return id <= FunctionId::Root; });
    for (FunctionId& function : stack.functions) repair_function(function);
    repair_function(stack.where.function, FunctionId::None);
  }

  void repair_pause(GcPause& pause) {
    repair_time(pause.start_ns);
    keep_below(profile_.tree.nodes.size(), pause.stack);
    keep_below(profile_.workers.size(), pause.worker);
  }

  void repair_events(std::vector<Event>& events) {
    // A later release may have more kinds.
    std::erase_if(events, [](const Event& event) { return index_of(event.kind) >= kEventKinds; });
    for (Event& event : events) {
      repair_time(event.timestamp_ns);
      repair_time(event.value);
      repair_function(event.function);
      keep_below(profile_.tree.nodes.size(), event.stack);
      keep_below(profile_.tasks.size(), event.task);
      keep_below(profile_.workers.size(), event.worker);
    }
  }

  void repair_frame(Frame& frame) {
    const auto drop_unknown = [](std::vector<MetricValue>& values, std::size_t columns) {
      std::erase_if(values,
                    [columns](const MetricValue& value) { return value.column >= columns; });
    };
    drop_unknown(frame.metrics, profile_.metrics.size());
    drop_unknown(frame.system, profile_.system_metrics.size());
    repair_time(frame.start_ns);
    repair_tree(frame.tree);
    keep_below(profile_.workers.size(), frame.worker);
  }

  Profile& profile_;
  bool changed_ = false;
};

}  // namespace

bool repair(Profile& profile) { return Repair(profile).run(); }

}  // namespace perilune::profiler
