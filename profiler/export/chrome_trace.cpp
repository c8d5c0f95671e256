#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "profiler/analysis/timeline.h"
#include "profiler/analysis/tree_builder.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/export/json_writer.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// For a profile without events: its flame graph, with time standing for width.
Track tree_as_track(const Profile& profile, const ReportOptions& options) {
  const Weight weight = Weight::Time;
  const FlameTree tree = exported_tree(profile, options, {&weight, 1}).tree;
  const std::vector<std::int64_t> totals = tree.totals(weight);
  Track track{.kind = TrackKind::Samples};
  Nanoseconds now = 0;
  ChildLists(tree).walk(
      [&](NodeId node, std::size_t depth) {
        if (depth > 0)
          track.spans.push_back({now, now + totals[index_of(node)], index_of(tree[node].function)});
        return true;
      },
      [&](NodeId node) { now += tree[node].self[weight]; });
  return track;
}

class TraceWriter {
 public:
  TraceWriter(const Profile& profile, Sink& sink) : profile_(profile), json_(sink) {
    for (const std::string& label : printable_labels(profile)) {
      Sink quoted;
      JsonWriter(quoted).value(label);
      quoted_labels_.push_back(quoted.take());
    }
  }

  void write(const ReportOptions& options) {
    json_.begin_object().field("displayTimeUnit", "ms").key("traceEvents").begin_array();
    for (std::size_t i = 0; i < std::max<std::size_t>(profile_.workers.size(), 1); ++i) {
      write_name("process_name", static_cast<WorkerId>(i), 0, profile_title(profile_));
    }
    const std::vector<Track> tracks = timeline_tracks(profile_);
    for (const Track& track : tracks) write_track(track, track_name(profile_, track));
    if (std::ranges::none_of(tracks,
                             [](const Track& track) { return track.kind >= TrackKind::Calls; })) {
      write_track(tree_as_track(profile_, options), "Flame graph (not in time order)");
    }
    write_samples();
    write_errors();
    for (const Frame& frame : profile_.frames.kept) {
      write_counters(frame, frame.metrics, profile_.metrics);
      write_counters(frame, frame.system, profile_.system_metrics);
    }
    json_.end_array().end_object();
  }

 private:
  JsonWriter& begin_event(std::string_view phase, std::string_view category, WorkerId worker,
                          std::size_t thread) {
    const std::int64_t process =
        profile_.workers.empty() ? 0 : profile_.workers[index_of(worker)].process_id;
    json_.begin_object().field("ph", phase).field("cat", category);
    return json_.field("pid", std::max<std::int64_t>(process, 1)).field("tid", thread);
  }

  // Readers add `ts` and `dur` as doubles, and DevTools drops a span that then outlasts its parent.
  // With the last bit clear, `start + (end - start)` always rounds to `end`.
  double microseconds(Nanoseconds time) const {
    // A plain count becomes a microsecond.
    const std::int64_t scale = profile_.count_scale == 0 ? 1000 : profile_.count_scale;
    const double exact =
        static_cast<double>(std::max<Nanoseconds>(time, 0)) / static_cast<double>(scale);
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) & ~std::uint64_t{1});
  }

  void write_name(std::string_view what, WorkerId worker, std::size_t thread,
                  const std::string& name) {
    begin_event("M", "__metadata", worker, thread).field("ts", 0).field("name", what);
    json_.key("args").begin_object().field("name", printable(name)).end_object().end_object();
  }

  void write_track(const Track& track, const std::string& name) {
    constexpr std::array<std::string_view, 6> kCategories = {"frame", "gc",   "task",
                                                             "zone",  "call", "sample"};
    write_name("thread_name", track.worker, ++threads_, name);
    for (const Span& span : track.spans) {
      begin_event("X", kCategories[index_of(track.kind)], track.worker, threads_).key("name");
      if (track.shows_functions()) {
        json_.raw(quoted_labels_[span.subject]);
      } else {
        json_.value(printable(span_name(profile_, track, span)));
      }
      const double start = microseconds(span.start_ns);
      json_.field("ts", start).field("dur", microseconds(span.end_ns) - start).end_object();
    }
  }

  // As V8 gives them, from which DevTools and the Firefox Profiler make a call tree.
  void write_samples() {
    std::map<WorkerId, std::vector<Event>> by_worker;
    for (const Event& event : timeline_samples(profile_)) by_worker[event.worker].push_back(event);
    for (const auto& [worker, samples] : by_worker) {
      write_name("thread_name", worker, ++threads_, "Call tree");
      const Nanoseconds start =
          std::max<Nanoseconds>(samples.front().timestamp_ns - samples.front().value, 0) / 1000;
      const auto begin = [&, id = worker](const char* name) {
        begin_event("P", "disabled-by-default-v8.cpu_profiler", id, threads_).field("name", name);
        json_.field("id", "0x" + std::to_string(threads_)).field("ts", start);
        json_.key("args").begin_object().key("data").begin_object();
      };
      begin("Profile");
      json_.field("startTime", start).end_object().end_object().end_object();
      begin("ProfileChunk");
      write_chunk(samples, start);
      json_.end_object().end_object().end_object();
    }
  }

  // Those readers weigh a sample by its count, so one that stands for a long call is repeated.
  void write_chunk(const std::vector<Event>& samples, Nanoseconds start_us) {
    constexpr Nanoseconds kMostRepeats = 1'000'000;
    const Nanoseconds length_us = (samples.back().timestamp_ns / 1000) - start_us;
    const Nanoseconds step = std::max<Nanoseconds>(1000, length_us / kMostRepeats);
    std::vector<std::size_t> nodes;
    std::vector<bool> is_used(profile_.tree.nodes.size());
    auto sample = samples.begin();
    for (Nanoseconds time = 0; time <= length_us; time += step) {
      const Nanoseconds moment = (start_us + time) * 1000;
      while (sample + 1 != samples.end() && sample->timestamp_ns < moment) ++sample;
      const bool is_covered =
          sample->timestamp_ns - (2 * std::max(sample->value, step * 1000)) <= moment;
      nodes.push_back(is_covered ? index_of(sample->stack) : 0);
      is_used[nodes.back()] = true;
    }
    for (std::size_t i = is_used.size(); i-- > 1;) {
      if (is_used[i]) is_used[index_of(profile_.tree.nodes[i].parent)] = true;
    }
    json_.key("cpuProfile").begin_object().key("nodes").begin_array();
    for (std::size_t i = 0; i < is_used.size(); ++i) {
      if (i > 0 && !is_used[i]) continue;
      const TreeNode& node = profile_.tree.nodes[i];
      const Function& function = profile_.function(node.function);
      json_.begin_object().field("id", i + 1);
      if (i > 0) json_.field("parent", index_of(node.parent) + 1);
      json_.key("callFrame").begin_object().field("functionName", printable(function.name));
      json_.field("url", printable(function.source)).field("scriptId", 0).field("codeType", "JS");
      json_.field("lineNumber", std::int64_t{function.line} - 1).field("columnNumber", 0);
      json_.end_object().end_object();
    }
    json_.end_array()
        .column("samples", nodes, [](std::size_t node) { return node + 1; })
        .end_object();
    json_.column("timeDeltas", nodes, [step](std::size_t) { return step; });
  }

  void write_errors() {
    for (const Event& event : profile_.events) {
      if (event.kind != EventKind::RuntimeError) continue;
      begin_event("i", "error", event.worker, 0).field("name", "runtime error").field("s", "p");
      json_.field("ts", microseconds(event.timestamp_ns));
      json_.key("args").begin_object().field("line", event.value);
      json_.key("function").raw(quoted_labels_[index_of(event.function)]).end_object().end_object();
    }
  }

  void write_counters(const Frame& frame, const std::vector<MetricValue>& values,
                      const std::vector<Metric>& columns) {
    for (const MetricValue& value : values) {
      if (!std::isfinite(value.value)) continue;
      const Metric& metric = columns[value.column];
      const bool shared = profile_.workers.size() > 1;
      const std::string owner = shared ? profile_.workers[index_of(frame.worker)].name + ": " : "";
      begin_event("C", "metric", frame.worker, 0).field("name", printable(owner + metric.name));
      json_.field("ts", microseconds(frame.start_ns));
      json_.key("args").begin_object().field("value", value.value).end_object().end_object();
    }
  }

  const Profile& profile_;
  JsonWriter json_;
  std::vector<std::string> quoted_labels_;
  std::size_t threads_ = 0;
};

}  // namespace

void write_chrome_trace(const Profile& profile, const ReportOptions& options, Sink& sink) {
  TraceWriter(profile, sink).write(options);
  sink.write('\n');
}

}  // namespace perilune::profiler
