#include "profiler/analysis/combining/profile_sum.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "profiler/analysis/figure_table.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/requests.h"
#include "profiler/analysis/source_text.h"

namespace perilune::profiler {
namespace {

// Leaves out the path, so that runs from different folders or machines share their functions.
std::string identity_of(const Function& function) {
  return absl::StrCat(index_of(function.kind), ":", function.line, ":", function.last_line, ":",
                      function.ordinal, ":", function.captures ? 1 : 0, ":", function.name.size(),
                      ":", function.name, function.source);
}

// Narrow ids saturate, so that very many inputs share the last one.
template <typename Id>
Id saturated_id(std::size_t index) {
  return static_cast<Id>(std::min<std::size_t>(index, (std::size_t{1} << (8 * sizeof(Id))) - 1));
}

bool has_live_figures(const Profile& profile) {
  return std::ranges::any_of(profile.sites, [](auto& site) { return holds_a_level(site); });
}

void add_metric(const Metric& row, Metric& sum) {
  sum.skipped += row.skipped;
  if (row.count == 0) return;
  sum.min = sum.count == 0 ? row.min : std::min(sum.min, row.min);
  sum.max = sum.count == 0 ? row.max : std::max(sum.max, row.max);
  sum.last = row.last;
  sum.sum += row.sum;
  sum.count += row.count;
}

// Returns the column in `sum` of each of `metrics`.
std::vector<std::uint32_t> add_metrics(const std::vector<Metric>& metrics,
                                       std::vector<Metric>& sum) {
  std::vector<std::uint32_t> columns;
  for (const Metric& row : metrics) {
    // A unit may be set after the first values. Two different units make two columns.
    auto column = std::ranges::find_if(sum, [&](const Metric& known) {
      return known.name == row.name &&
             (known.unit == row.unit || known.unit.empty() || row.unit.empty());
    });
    if (column == sum.end()) column = sum.insert(column, {.name = row.name});
    if (!row.unit.empty()) column->unit = row.unit;
    add_metric(row, *column);
    columns.push_back(static_cast<std::uint32_t>(column - sum.begin()));
  }
  return columns;
}

// Translates one input's ids while it adds its rows.
class Addition {
 public:
  Addition(ProfileSum& sum, const Profile& input, Coverage coverage)
      : sum_(sum),
        out_(sum.profile),
        in_(input),
        coverage_(coverage),
        functions_(input.functions.size()) {}

  void run() {
    add_run_figures();
    add_workers();
    add_named_tables();
    if (coverage_ == Coverage::Increment && has_live_figures(in_)) replace_live_share();
    if (coverage_ == Coverage::Increment && !workers_.empty()) {
      BlockedStack stack{in_.unfinished_stack.functions, line(in_.unfinished_stack.where)};
      for (FunctionId& id : stack.functions) id = function(id);
      sum_.unfinished[{in_.start_unix_ns, workers_.front()}] = {in_.stretch.unfinished_ns, stack};
    }
    add_tree();
    add_flat_records();
    add_sites();
    add_collector();
    add_events(in_.events, out_.events);
    add_events(in_.outline, out_.outline);
    add_frames();
    add_requests();
    ++sum_.inputs;
  }

 private:
  FunctionId function(FunctionId id) {
    if (id < FunctionId::FirstDefined) return id;
    FunctionId& known = functions_[index_of(id)];
    if (known == FunctionId::None) {
      const Function& entry = in_.function(id);
      std::string key = absl::StrCat(file_number(entry), ":", identity_of(entry));
      known = static_cast<FunctionId>(sum_.functions.place(out_.functions, std::move(key), entry));
    }
    return known;
  }

  // Runs in several folders may each have a `test.lua`. Their line counts add up only if the text
  // is the same.
  std::size_t file_number(const Function& function) {
    if (!in_.figures.has(Figure::Work) || function.path.empty()) return 0;
    ProfileSum::Namesakes& files = sum_.namesakes[function.source];
    const auto [number, is_new] = files.numbers.try_emplace(function.path);
    if (!is_new) return number->second;
    const auto same = std::ranges::find_if(files.distinct, [&](const Function& other) {
      const std::string text = source_text(in_, function), known = source_text(out_, other);
      return text.empty() || known.empty() || text == known;
    });
    number->second = static_cast<std::size_t>(same - files.distinct.begin());
    if (same == files.distinct.end()) files.distinct.push_back(function);
    return number->second;
  }

  SourceLine line(SourceLine where) { return {function(where.function), where.line}; }
  static std::uint64_t packed(FunctionId id, std::uint32_t number) {
    return std::uint64_t{index_of(id)} << 32 | number;
  }

  // Events and pauses may name a worker, type or phase that the input has no entry for.
  template <typename Id>
  static Id translate(const std::vector<Id>& ids, std::size_t index) {
    return index < ids.size() ? ids[index] : Id{};
  }

  void add_run_figures() {
    if (is_blank(out_)) {
      out_.mode = in_.mode;
      out_.figures = in_.figures;
      out_.hz = in_.hz;
      out_.count_scale = in_.count_scale;
      out_.start_unix_ns = in_.start_unix_ns;
    } else if (!is_blank(in_)) {
      if (out_.figures != in_.figures) {
        add_note({.text = "the inputs were recorded with different settings; figures that any of "
                          "them lacks are left out"});
      }
      out_.mode = std::min(out_.mode, in_.mode);
      for (std::size_t i = 0; i < kFigureCount; ++i) {
        out_.figures.accuracy[i] = std::min(out_.figures.accuracy[i], in_.figures.accuracy[i]);
      }
      if (out_.hz != in_.hz) out_.hz = 0;
      out_.start_unix_ns = std::min(out_.start_unix_ns, in_.start_unix_ns);
    }
    add_vms();
    out_.is_incomplete |= in_.is_incomplete;
    if (out_.work_version != in_.work_version && out_.figures.has(Figure::Work) &&
        sum_.inputs > 0 && !is_blank(in_)) {
      out_.figures[Figure::Work] = out_.figures[Figure::WorkByStack] = Accuracy::Absent;
      add_note({true, "the inputs count work by different rules, so it is left out"});
    }
    if (in_.gc.peak_heap_bytes > out_.gc.peak_heap_bytes) {
      out_.gc.peak_at_ns = in_.start_unix_ns + in_.gc.peak_at_ns;
    }
    out_.heaps.insert(out_.heaps.end(), in_.heaps.begin(), in_.heaps.end());
    if (out_.program.empty()) out_.program = in_.program;
    add_figures(out_, in_);
  }

  void add_vms() {
    std::set<std::string> vms;
    for (const std::string* list : {&std::as_const(out_).vm, &in_.vm}) {
      vms.merge(std::set<std::string>(absl::StrSplit(*list, ", ", absl::SkipEmpty())));
    }
    out_.vm = absl::StrJoin(vms, ", ");
    if (vms.size() < 2) return;
    add_note({true,
              "the profile adds up runs on different VMs, on which the same code takes "
              "different shares of the time"});
  }

  void add_note(const Note& note) { sum_.notes.place(out_.notes, note.text, note); }

  void add_workers() {
    const std::size_t run = coverage_ == Coverage::WholeRun ? sum_.inputs + 1 : 0;
    for (const Worker& row : in_.workers) {
      const std::string key = absl::StrCat(run, ":", run == 0 ? 0 : workers_.size(), ":",
                                           row.process_id, ":", row.name);
      const std::size_t index =
          sum_.workers.place(out_.workers, key, {.name = row.name, .process_id = row.process_id});
      add_figures(out_.workers[index], row);
      workers_.push_back(saturated_id<WorkerId>(index));
    }
  }

  void add_named_tables() {
    for (const std::string& name : in_.allocation_types) {
      types_.push_back(saturated_id<TypeId>(sum_.types.place(out_.allocation_types, name, name)));
    }
    for (const std::string& name : in_.gc_phases) {
      phases_.push_back(saturated_id<std::uint8_t>(sum_.phases.place(out_.gc_phases, name, name)));
    }
    for (const Task& row : std::span(in_.tasks).subspan(1)) {
      tasks_.push_back(
          static_cast<TaskId>(sum_.tasks.place(out_.tasks, row.name, {.name = row.name})));
      add_figures(out_.tasks[index_of(tasks_.back())], row);
    }
    for (const Note& note : in_.notes) add_note(note);
    for (const SourceText& source : in_.sources) {
      if (sum_.sources.row(out_.sources, source.key, source).text == source.text) continue;
      add_note({true, source.key + " was edited between the runs, so its lines are mixed up"});
    }
  }

  void replace_live_share() {
    const std::size_t worker = index_of(translate(workers_, 0));
    sum_.live.resize(std::max(sum_.live.size(), worker + 1));
    live_ = &sum_.live[worker];
    sum_.withdraw(*live_);
    live_->until_unix_ns = in_.start_unix_ns + in_.stretch.until_ns;
  }

  std::vector<NodeId> graft(const FlameTree& tree, TreeBuilder& builder) {
    std::vector<NodeId> moved_to(tree.nodes.size());
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const TreeNode& node = tree.nodes[i];
      if (i > 0)
        moved_to[i] = builder.child(moved_to[index_of(node.parent)], function(node.function));
      builder.self(moved_to[i]) += node.self;
    }
    return moved_to;
  }

  void add_tree() {
    nodes_ = graft(in_.tree, sum_.tree);
    sum_.time += total_weight(in_, Weight::Time);
    for (std::size_t i = 0; live_ != nullptr && i < nodes_.size(); ++i) {
      const Weights& self = in_.tree.nodes[i].self;
      if (self[Weight::LiveBytes] > 0 || self[Weight::PeakBytes] > 0)
        live_->nodes.emplace_back(nodes_[i], self);
    }
  }

  void add_flat_records() {
    for (const CallRecord& row : in_.records) {
      const FunctionId id = function(row.function);
      add_figures(sum_.records.row(out_.records, {index_of(id), 0}, {.function = id}), row);
    }
    for (const CallEdge& row : in_.edges) {
      const CallEdge blank{.caller = function(row.caller), .callee = function(row.callee)};
      const std::pair key(index_of(blank.caller), index_of(blank.callee));
      add_figures(sum_.edges.row(out_.edges, key, blank), row);
    }
    for (const LineRecord& row : in_.lines) {
      const SourceLine where = line(row.where);
      add_figures(
          sum_.lines.row(out_.lines, {index_of(where.function), where.line}, {.where = where}),
          row);
    }
    for (const Branch& row : in_.branches) {
      const Branch blank{.where = line(row.where), .position = row.position};
      const std::pair key(packed(blank.where.function, blank.where.line), row.position);
      add_figures(sum_.branches.row(out_.branches, key, blank), row);
    }
  }

  void add_sites() {
    for (const AllocationSite& row : in_.sites) {
      const AllocationSite blank{.function = function(row.function),
                                 .where = line(row.where),
                                 .type = translate(types_, index_of(row.type))};
      const std::pair key(packed(blank.function, static_cast<std::uint32_t>(blank.type)),
                          packed(blank.where.function, blank.where.line));
      const std::size_t index = sum_.sites.place(out_.sites, key, blank);
      add_figures(out_.sites[index], row);
      if (live_ != nullptr && holds_a_level(row)) live_->sites.emplace_back(index, row);
    }
  }

  void add_pauses(const std::vector<GcPause>& pauses, std::vector<GcPause>& sum) {
    for (GcPause pause : pauses) {
      pause.start_ns += in_.start_unix_ns;
      pause.stack = nodes_[index_of(pause.stack)];
      pause.phase = translate(phases_, pause.phase);
      pause.worker = translate(workers_, index_of(pause.worker));
      sum.push_back(pause);
    }
  }

  void add_collector() {
    GcFigures& gc = out_.gc;
    add_pauses(in_.gc.recent, gc.recent);
    add_pauses(in_.gc.longest, gc.longest);
    keep_first_by(gc.recent, GcFigures::kRecentPauses, [](auto& pause) { return -pause.start_ns; });
    keep_first_by(gc.longest, GcFigures::kLongestPauses,
                  [](auto& pause) { return -pause.duration_ns; });
  }

  void add_events(const std::vector<Event>& events, std::vector<Event>& sum) {
    for (Event event : events) {
      event.timestamp_ns += in_.start_unix_ns;
      event.function = function(event.function);
      event.stack = nodes_[index_of(event.stack)];
      event.task = tasks_[index_of(event.task)];
      event.worker = translate(workers_, index_of(event.worker));
      if (event.kind == EventKind::GcPause) event.detail = translate(phases_, event.detail);
      if (event.kind == EventKind::Allocation) {
        event.detail = static_cast<std::uint8_t>(translate(types_, event.detail));
      }
      sum.push_back(event);
    }
  }

  void add_frames() {
    const std::vector<std::uint32_t> metrics = add_metrics(in_.metrics, out_.metrics);
    const std::vector<std::uint32_t> system = add_metrics(in_.system_metrics, out_.system_metrics);
    FrameFigures& frames = out_.frames;
    const std::size_t listed =
        std::max({FrameFigures::kSlowestFrames, frames.slowest.size(), in_.frames.slowest.size()});
    for (SlowFrame frame : in_.frames.slowest) {
      frame.worker = translate(workers_, index_of(frame.worker));
      frames.slowest.push_back(frame);
    }
    keep_first_by(frames.slowest, listed, [](auto& frame) { return -frame.duration_ns; });
    for (Frame frame : in_.frames.kept) {
      frame.worker = translate(workers_, index_of(frame.worker));
      frame.start_ns += in_.start_unix_ns;
      for (MetricValue& value : frame.metrics) value.column = metrics[value.column];
      for (MetricValue& value : frame.system) value.column = system[value.column];
      frame.tree = translated(frame.tree);
      frames.kept.push_back(std::move(frame));
    }
  }

  FlameTree translated(const FlameTree& tree) {
    TreeBuilder builder;
    graft(tree, builder);
    return std::move(builder).finish();
  }

  void add_requests() {
    for (const ZoneFigures& row : in_.zones) {
      const FunctionId id = function(row.zone);
      add_figures(sum_.zones.row(out_.zones, {index_of(id), 0}, {.zone = id}), row);
    }
    for (const Wait& row : in_.waits) {
      const SourceLine where = line(row.where);
      add_figures(
          sum_.waits.row(out_.waits, {index_of(where.function), where.line}, {.where = where}),
          row);
    }
    for (ZoneRun run : in_.zone_runs) {
      run.zone = function(run.zone);
      run.worker = translate(workers_, index_of(run.worker));
      run.start_ns += in_.start_unix_ns;
      run.where = line(run.where);
      run.tree = translated(run.tree);
      out_.zone_runs.push_back(std::move(run));
    }
    if (out_.zone_runs.size() > 2 * ZoneRun::kSlowestOfZone * out_.zones.size()) {
      keep_slowest_runs(out_.zone_runs);
    }
  }

  ProfileSum& sum_;
  Profile& out_;
  const Profile& in_;
  Coverage coverage_;
  std::vector<FunctionId> functions_;
  std::vector<NodeId> nodes_;
  std::vector<TypeId> types_;
  std::vector<std::uint8_t> phases_;
  std::vector<TaskId> tasks_{TaskId::Main};
  std::vector<WorkerId> workers_;
  ProfileSum::LiveShare* live_ = nullptr;
};

}  // namespace

void ProfileSum::add(const Profile& input, Coverage coverage) {
  Addition(*this, input, coverage).run();
}

void ProfileSum::withdraw(LiveShare& share) {
  for (const auto& [index, site] : share.sites) {
    profile.sites[index].live_bytes -= site.live_bytes;
    profile.sites[index].live_count -= site.live_count;
    profile.sites[index].peak_bytes -= site.peak_bytes;
  }
  for (const auto& [node, weights] : share.nodes) {
    for (const Weight weight : kAllWeights) {
      if (facts_of(weight).is_level) tree.self(node)[weight] -= weights[weight];
    }
  }
  share = {};
}

}  // namespace perilune::profiler
