#include "profiler/metrics/frame_keeper.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>
#include <tuple>

#include "profiler/analysis/frames.h"
#include "profiler/metrics/frame_log.h"
#include "profiler/metrics/readings.h"
#include "profiler/metrics/slice_trees.h"

namespace perilune::profiler {
namespace {

// Frames closer together than this share a reading of the process, which then costs under 0.1%.
constexpr Nanoseconds kReadingPeriod = 100'000'000;
// The seconds of all states end at multiples of this, so that they share wake-ups and readings.
constexpr Nanoseconds kSliceGrid = 25'000'000;

Nanoseconds second_after(Nanoseconds time) {
  return (time / kSliceGrid * kSliceGrid) + kSliceGrid + kSecond;
}

// A state in which nothing runs has no slices. But they carry the readings of the process, so the
// state that was sliced last goes on while no other is. True if `keeper` is to be sliced.
bool takes_turn_to_slice(const FrameKeeper* keeper, bool is_idle) {
  static constinit std::atomic<const FrameKeeper*> last_keeper = nullptr;
  static constinit std::atomic<Nanoseconds> last_time = 0;
  const Nanoseconds now = steady_now();
  if (is_idle && last_keeper != keeper && now - last_time < kSecond + (kSecond / 2)) return false;
  last_keeper = keeper;
  last_time = now;
  return true;
}

bool has_ancestor_of_its_function(const FlameTree& tree, const TreeNode& node) {
  for (NodeId at = node.parent; at != NodeId::Root; at = tree[at].parent) {
    if (tree[at].function == node.function) return true;
  }
  return false;
}

}  // namespace

// What a start or a reset drops.
struct FrameKeeper::Run {
  bool is_open = false;
  bool has_marks = false;
  bool lost_values = false;
  std::uint64_t last_index = 0;
  Progress at_frame_start;
  FrameLog log;
  SliceTrees slice_trees;
  std::vector<ZoneTime> last_zone_times;
  std::optional<ProcessReadings> process;
  std::vector<MetricValue> process_values;
  std::uint64_t activity = 0;
  int idle_seconds = 0;
  bool may_wake_job = true;
};

FrameKeeper::FrameKeeper(Engine& profiler) : profiler_(profiler) { profiler_.add_companion(*this); }

FrameKeeper::~FrameKeeper() {
  each_second_.stop();
  profiler_.remove_companion(*this);
}

template <typename Work>
void FrameKeeper::while_open(Work work) noexcept {
  const std::lock_guard lock(mutex_);
  if (!run_ || !run_->is_open) return;
  const int saved_errno = errno;
  try {
    work(*run_);
  } catch (const std::bad_alloc&) {
    run_->lost_values = true;
  }
  errno = saved_errno;
}

void FrameKeeper::stop_job() {
  // Another thread may be setting a metric.
  while_open([](Run& run) { run.may_wake_job = false; });
  each_second_.stop();
}

void FrameKeeper::profile_began() noexcept {
  stop_job();
  const bool is_timed = profiler_.running() && !profiler_.has_injected_clock();
  const Config& config = profiler_.config();
  next_reading_ = is_timed ? 0 : kNoDeadline;
  try {
    // The job keeps the file threads, which the first reading then need not start by itself.
    next_second_ = second_after(steady_now());
    if (is_timed) std::ignore = each_second_.start(next_second_, [this] { return pass_second(); });
    auto run = std::make_unique<Run>();
    run->is_open = profiler_.running();
    if (is_timed) run->process.emplace(process_counters(0));
    const std::lock_guard lock(mutex_);
    run_ = std::move(run);
    columns_.clear();
    system_columns_.clear();
    generation_ = profiler_.progress().generation;
    wants_every_reading_ = config.mode == Mode::Metrics || !config.record.empty();
    // A short run that is not about its metrics is spared the loading of a driver.
    if (is_timed && wants_every_reading_) gpus_.start();
  } catch (const std::bad_alloc&) {
    const std::lock_guard lock(mutex_);
    run_.reset();
    profiler_.note_lack_of_memory();
  }
}

void FrameKeeper::profile_ended() noexcept {
  stop_job();
  gpus_.await_first_reading();
  close_last_frame();
  const std::lock_guard lock(mutex_);
  gpus_.stop();
}

void FrameKeeper::state_changed(StateChange change) noexcept {
  if (change == StateChange::Active) each_second_.wake();
  Companion::state_changed(change);
}

// The job of a state that has been idle for two seconds sleeps until there is activity.
Nanoseconds FrameKeeper::pass_second() noexcept {
  const Nanoseconds now = steady_now();
  bool is_sliced = false;
  while_open([&](Run& run) {
    const bool has_slept = next_second_ == kNoDeadline;
    if (!has_slept && now < next_second_) return;
    next_second_ =
        has_slept || next_second_ + kSecond < now ? second_after(now) : next_second_ + kSecond;
    gpus_.start();
    if (run.has_marks) return;
    const bool is_idle = profiler_.has_been_idle(run.activity) && columns_.open_values().empty();
    is_sliced = !has_slept && takes_turn_to_slice(this, is_idle);
    run.idle_seconds = is_sliced || has_slept ? 0 : run.idle_seconds + 1;
    if (!is_sliced) run.at_frame_start.now = profiler_.progress().now;
    if (run.idle_seconds == 1) profiler_.announce_next_activity();
    if (run.idle_seconds == 2) next_second_ = kNoDeadline;
  });
  if (is_sliced) cut_slice();
  return next_second_ > now ? next_second_ : kNoDeadline;
}

void FrameKeeper::read_process(Nanoseconds most_age) noexcept {
  const Nanoseconds now = steady_now();
  if (now < next_reading_) return;
  next_reading_ = now + kReadingPeriod;
  try {
    const ProcessCounters counters = process_counters(most_age);
    while_open([&](Run& run) {
      if (run.process) run.process_values = as_values(run.process->readings_at(counters));
    });
  } catch (const std::bad_alloc&) {
    while_open([](Run& run) { run.lost_values = true; });
  }
}

std::vector<MetricValue> FrameKeeper::as_values(const std::vector<Reading>& readings) {
  std::vector<MetricValue> values;
  for (const Reading& reading : readings) {
    if (const auto column = system_columns_.find(reading.name)) {
      system_columns_.set_unit(*column, reading.unit);
      values.push_back({*column, reading.value});
    }
  }
  return values;
}

void FrameKeeper::set(std::string_view name, double value) noexcept {
  if (profiler_.paused()) return;
  while_open([&](Run& run) {
    if (std::exchange(run.idle_seconds, 0) == 2 && run.may_wake_job) each_second_.wake();
    if (const auto column = columns_.find(name)) return columns_.set(*column, value);
    run.lost_values = true;
  });
}

void FrameKeeper::set_unit(std::string_view name, std::string_view unit) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (const auto column = columns_.find(name)) columns_.set_unit(*column, unit);
  } catch (const std::bad_alloc&) {
    while_open([](Run& run) { run.lost_values = true; });
  }
}

void FrameKeeper::end_frame(const Progress& progress, FlameTree tree, bool is_marked) {
  Run& run = *run_;
  std::vector<Reading> readings = gpus_.latest();
  readings.push_back({"heap_bytes", "bytes", static_cast<double>(progress.heap_bytes)});
  profiler_.begin_heap_reading();
  const std::vector<MetricValue> others = as_values(readings);
  for (const auto* values : {&std::as_const(run).process_values, &others}) {
    for (const auto [column, value] : *values) system_columns_.set(column, value);
  }
  const Progress start = std::exchange(run.at_frame_start, progress);
  run.log.add({.index = ++run.last_index,
               .marked = is_marked,
               .start_ns = start.now,
               .duration_ns = std::max<Nanoseconds>(progress.now - start.now, 0),
               .gc_ns = progress.gc_ns - start.gc_ns,
               .alloc_bytes = progress.allocated_bytes - start.allocated_bytes,
               .metrics = columns_.close_frame(),
               .system = system_columns_.close_frame(),
               .tree = std::move(tree)},
              is_marked == run.has_marks);
}

void FrameKeeper::end_slice() {
  FlameTree tree = run_->has_marks ? FlameTree() : run_->slice_trees.take(profiler_);
  const Progress progress = profiler_.progress();
  // Otherwise a reset is under way.
  if (progress.generation == generation_) end_frame(progress, std::move(tree), false);
}

void FrameKeeper::cut_slice() noexcept {
  read_process(kSliceGrid);
  while_open([&](Run& run) {
    if (!run.has_marks && !profiler_.paused()) end_slice();
  });
}

void FrameKeeper::close_last_frame() noexcept {
  bool is_kept = false;
  while_open([&](Run& run) {
    const bool is_sliced = !run.has_marks && (run.last_index > 0 || wants_every_reading_);
    is_kept = is_sliced || !columns_.open_values().empty();
  });
  if (is_kept) read_process(0);
  while_open([&](Run& run) {
    run.is_open = false;
    if (is_kept) end_slice();
  });
}

void FrameKeeper::mark_frame() noexcept {
  read_process(0);
  while_open([&](Run& run) {
    FlameTree tree = profiler_.take_tree_changes();
    profiler_.note_heap();
    const Progress progress = profiler_.progress();
    std::vector<ZoneTime> zone_times = profiler_.take_zone_times(progress.now);
    if (!std::exchange(run.has_marks, true)) {
      run.log = {};
      run.slice_trees = {};
      run.last_index = 0;
      run.at_frame_start = {};
      columns_.reopen();
      system_columns_.clear();
    }
    if (profiler_.paused()) {
      run.at_frame_start = progress;
      return;
    }
    run.last_zone_times = std::move(zone_times);
    end_frame(progress, std::move(tree), true);
    profiler_.record_frame_mark(run.last_index, progress.now);
  });
}

// A zone that was timed has that time, and any other what the frame's tree says.
FrameSummary::Values FrameKeeper::zone_values(const Frame& frame) {
  std::map<std::string_view, Nanoseconds> times;
  const std::vector<std::int64_t> totals = frame.tree.totals(Weight::Time);
  for (std::size_t i = 1; i < totals.size(); ++i) {
    const TreeNode& node = frame.tree.nodes[i];
    const Function& function = profiler_.definition(node.function);
    if (function.kind != FunctionKind::Zone) continue;
    if (!has_ancestor_of_its_function(frame.tree, node)) times[function.name] += totals[i];
  }
  for (const auto [zone, time] : run_->last_zone_times)
    times[profiler_.definition(zone).name] = time;
  FrameSummary::Values values;
  for (const auto& [name, time] : times) values.emplace_back(name, static_cast<double>(time));
  return values;
}

FrameSummary FrameKeeper::last_frame() {
  const std::lock_guard lock(mutex_);
  const Frame* frame = run_ ? run_->log.newest_counted() : nullptr;
  if (frame == nullptr) return {};
  FrameSummary summary{frame->index, frame->duration_ns, frame->gc_ns, frame->alloc_bytes,
                       zone_values(*frame)};
  for (const auto [column, value] : frame->metrics) {
    summary.metrics.emplace_back(columns_.figures()[column].name, value);
  }
  std::ranges::sort(summary.metrics, {}, &FrameSummary::Values::value_type::first);
  return summary;
}

void FrameKeeper::add_frames_to(Profile& profile) const {
  const std::lock_guard lock(mutex_);
  if (!run_) return;
  profile.frames = run_->log.figures();
  profile.metrics = columns_.figures();
  for (const auto [column, value] : columns_.open_values())
    add_value(profile.metrics[column], value);
  profile.system_metrics = system_columns_.figures();
  tidy_columns(profile);
  if (run_->lost_values) {
    profile.notes.push_back({true, "some metrics were lost: there are over " +
                                       std::to_string(Columns::kMostColumns) +
                                       " names, or memory ran out"});
  }
}

NewFrames FrameKeeper::take_new_frames() {
  const std::lock_guard lock(mutex_);
  NewFrames taken{.generation = generation_};
  if (run_) taken.dropped = run_->log.take_new(taken.frames);
  if (taken.frames.empty()) return taken;
  taken.metrics = columns_.figures();
  taken.system_metrics = system_columns_.figures();
  return taken;
}

}  // namespace perilune::profiler
