#include "profiler/analysis/timeline.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/flat_figures.h"

namespace perilune::profiler {
namespace {

// Sets depths, and cuts a span where it would outlast the one it starts in.
void nest_spans(std::vector<Span>& spans) {
  const auto position = [](const Span& span) {
    return std::tuple(span.start_ns, -span.end_ns, span.depth);
  };
  if (!std::ranges::is_sorted(spans, {}, position)) std::ranges::sort(spans, {}, position);
  std::vector<Nanoseconds> open_ends;
  for (Span& span : spans) {
    while (!open_ends.empty() && open_ends.back() <= span.start_ns) open_ends.pop_back();
    span.end_ns = std::max(span.end_ns, span.start_ns);
    if (!open_ends.empty()) span.end_ns = std::min(span.end_ns, open_ends.back());
    span.depth = static_cast<std::uint32_t>(open_ends.size());
    open_ends.push_back(span.end_ns);
  }
}

bool is_before_ring(const Profile& profile, const Event& event) {
  return profile.events.empty() || event.timestamp_ns < profile.events.front().timestamp_ns;
}

class TimelineBuilder {
 public:
  explicit TimelineBuilder(const Profile& profile) : profile_(profile) {}

  std::vector<Track> run() {
    // Every call is a better picture than samples, but one call in N is not.
    const bool has_calls = profile_.sample_rate <= 1 && has_events(EventKind::FunctionExit);
    const bool shows_samples = !has_calls || !profile_.outline.empty();
    for (const Event& event : profile_.outline) {
      if (is_before_ring(profile_, event)) add(event);
    }
    for (const Event& event : profile_.events) {
      if (event.kind != EventKind::Sample || shows_samples) add(event);
    }
    if (!has_events(EventKind::GcPause) && profile_.outline.empty()) {
      for (const GcPause& pause : profile_.gc.recent) {
        add_span(pause.worker, TrackKind::Collector,
                 {pause.start_ns, pause.start_ns + pause.duration_ns, pause.phase});
      }
    }
    for (const Frame& frame : profile_.frames.kept) {
      if (!frame.marked) continue;
      add_span(frame.worker, TrackKind::Frames,
               {frame.start_ns, frame.start_ns + frame.duration_ns, frame.index});
    }
    std::vector<Track> tracks;
    for (auto& [key, lane] : lanes_) {
      if (lane.track.kind == TrackKind::Samples) {
        join_samples(lane);
      } else {
        for (const std::size_t open : lane.open) lane.track.spans[open].is_cut = true;
        close_to_depth(lane, 0, workers_[lane.track.worker].latest_ns);
      }
      lane.track.running_ns = running_[{lane.track.worker, lane.track.coroutine}];
      nest_spans(lane.track.spans);
      if (!lane.track.spans.empty()) tracks.push_back(std::move(lane.track));
    }
    return tracks;
  }

 private:
  struct Sample {
    const Event* event;
    Nanoseconds gap;  // Since the sample before, apart from the collector's pauses.
  };
  struct Lane {
    Track track;
    std::vector<Sample> samples;
    std::vector<std::size_t> open;  // Indices of spans, outermost first.
  };
  struct WorkerState {
    std::int64_t coroutine = 0;
    TaskId task = TaskId::Main;
    Nanoseconds latest_ns = 0;
    Nanoseconds switched_ns = 0;
    Nanoseconds collecting_ns = 0;  // Since the last sample, which leaves that time out.
  };

  [[nodiscard]] bool has_events(EventKind kind) const {
    return std::ranges::find(profile_.events, kind, &Event::kind) != profile_.events.end();
  }

  Lane& lane_of(WorkerId worker, TrackKind kind) {
    const bool by_coroutine = kind == TrackKind::Zones || kind == TrackKind::Calls;
    const WorkerState state = by_coroutine ? workers_[worker] : WorkerState{};
    Lane& lane = lanes_[{worker, state.coroutine, kind}];
    if (lane.track.spans.empty()) lane.track = {worker, kind, state.coroutine, state.task};
    return lane;
  }

  void add_span(WorkerId worker, TrackKind kind, Span span) {
    lane_of(worker, kind).track.spans.push_back(span);
  }

  static void open_span(Lane& lane, Nanoseconds time, std::uint64_t subject) {
    lane.track.spans.push_back({time, time, subject, static_cast<std::uint32_t>(lane.open.size())});
    lane.open.push_back(lane.track.spans.size() - 1);
  }

  static void close_to_depth(Lane& lane, std::size_t depth, Nanoseconds time) {
    for (; lane.open.size() > depth; lane.open.pop_back())
      lane.track.spans[lane.open.back()].end_ns = time;
  }

  void add(const Event& event) {
    const Nanoseconds time = event.timestamp_ns;
    WorkerState& worker = workers_[event.worker];
    if (event.kind == EventKind::TaskSwitch) {
      const Nanoseconds since =
          std::exchange(worker.switched_ns, std::max(worker.switched_ns, time));
      running_[{event.worker, worker.coroutine}] += worker.switched_ns - since;
    }
    worker.latest_ns = time;
    switch (event.kind) {
      case EventKind::FunctionEnter:
        return open_span(lane_of(event.worker, TrackKind::Calls), time, index_of(event.function));
      case EventKind::ZoneEnter:
        return open_span(lane_of(event.worker, TrackKind::Zones), time, index_of(event.function));
      case EventKind::FunctionExit: return add_exit(event, lane_of(event.worker, TrackKind::Calls));
      case EventKind::ZoneExit: return add_exit(event, lane_of(event.worker, TrackKind::Zones));
      case EventKind::GcPause:
        workers_[event.worker].collecting_ns =
            std::min(workers_[event.worker].collecting_ns + std::max<Nanoseconds>(event.value, 0),
                     kLargestTotal / 2);
        return add_span(event.worker, TrackKind::Collector,
                        {time, time + event.value, event.detail});
      case EventKind::Sample: return add_sample(event);
      case EventKind::TaskSwitch: return add_switch(event);
      default: return;
    }
  }

  static void add_exit(const Event& event, Lane& lane) {
    if (!lane.open.empty() &&
        lane.track.spans[lane.open.back()].subject == index_of(event.function)) {
      return close_to_depth(lane, lane.open.size() - 1, event.timestamp_ns);
    }
    const Nanoseconds start = std::max<Nanoseconds>(event.timestamp_ns - event.value, 0);
    lane.track.spans.push_back({start, event.timestamp_ns, index_of(event.function)});
  }

  void add_switch(const Event& event) {
    workers_[event.worker].coroutine = event.value;
    workers_[event.worker].task = event.task;
    Lane& lane = lane_of(event.worker, TrackKind::Tasks);
    close_to_depth(lane, 0, event.timestamp_ns);
    if (event.value != 0) open_span(lane, event.timestamp_ns, index_of(event.task));
  }

  void add_sample(const Event& event) {
    std::vector<Sample>& samples = lane_of(event.worker, TrackKind::Samples).samples;
    const Nanoseconds previous_end = samples.empty() ? 0 : samples.back().event->timestamp_ns;
    const Nanoseconds collecting = std::exchange(workers_[event.worker].collecting_ns, 0);
    samples.push_back({&event, event.timestamp_ns - event.value - previous_end - collecting});
  }

  // A sample is taken some time after its tick. That leaves a gap before it, which later samples
  // make up by overlapping. What they don't is time spent paused, outside the VM or filtered out.
  void join_samples(Lane& lane) const {
    Nanoseconds overlap = 0;
    for (std::size_t index = lane.samples.size(); index-- > 0;) {
      const Nanoseconds gap = lane.samples[index].gap -= overlap;
      overlap = std::clamp<Nanoseconds>(-gap, 0, kLargestTotal / 2);
    }
    for (const auto& [event, gap] : lane.samples) {
      if (gap > event->value / 4) lane.open.clear();
      extend_spans(lane, *event);
    }
  }

  void extend_spans(Lane& lane, const Event& event) const {
    std::vector<Span>& spans = lane.track.spans;
    const Nanoseconds start =
        lane.open.empty() ? event.timestamp_ns - event.value : spans[lane.open.front()].end_ns;
    const std::vector<FunctionId> stack = profile_.tree.stack(event.stack);
    std::size_t shared = 0;
    while (shared < std::min(stack.size(), lane.open.size()) &&
           spans[lane.open[shared]].subject == index_of(stack[shared])) {
      ++shared;
    }
    lane.open.resize(shared);
    while (lane.open.size() < stack.size())
      open_span(lane, start, index_of(stack[lane.open.size()]));
    for (const std::size_t open : lane.open)
      spans[open].end_ns = std::max(start, event.timestamp_ns);
  }

  const Profile& profile_;
  std::map<std::tuple<WorkerId, std::int64_t, TrackKind>, Lane> lanes_;
  std::map<WorkerId, WorkerState> workers_;
  std::map<std::pair<WorkerId, std::int64_t>, Nanoseconds> running_;
};

}  // namespace

std::vector<Event> timeline_samples(const Profile& profile) {
  std::vector<Event> samples;
  for (const Event& event : profile.outline) {
    if (event.kind == EventKind::Sample && is_before_ring(profile, event)) samples.push_back(event);
  }
  for (const Event& event : profile.events) {
    if (event.kind == EventKind::Sample) samples.push_back(event);
  }
  return samples;
}

std::vector<Track> timeline_tracks(const Profile& profile) {
  return TimelineBuilder(profile).run();
}

std::string track_name(const Profile& profile, const Track& track) {
  constexpr std::array kNames = {"Frames", "GC pauses", "Coroutines", "Zones", "Calls", "Samples"};
  std::string name = kNames[index_of(track.kind)];
  if (track.coroutine != 0) {
    absl::StrAppend(&name, " in ", profile.tasks[index_of(track.task)].name, " #", track.coroutine);
  }
  if (profile.workers.size() <= 1) return name;
  return absl::StrCat(profile.workers[index_of(track.worker)].name, ": ", name);
}

std::string span_name(const Profile& profile, const Track& track, const Span& span) {
  if (track.shows_functions()) return profile.functions[span.subject].label();
  if (track.kind == TrackKind::Tasks) return profile.tasks[span.subject].name;
  if (track.kind == TrackKind::Frames) return absl::StrCat("frame ", span.subject);
  const bool has_phase = span.subject < profile.gc_phases.size();
  return has_phase ? "GC: " + profile.gc_phases[span.subject] : "GC";
}

}  // namespace perilune::profiler
