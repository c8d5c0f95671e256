#include "profiler/analysis/narrowing/stretches.h"

#include <algorithm>
#include <utility>

#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {

Window window_of(const TimeRange& range, Nanoseconds start_unix_ns) {
  const auto resolve = [&](TimeBound bound) {
    return bound.is_absolute ? bound.time : start_unix_ns + bound.time;
  };
  Window result;
  if (range.from) result.from = resolve(*range.from);
  if (range.to) result.until = resolve(*range.to);
  return result;
}

Profile tables_of(const Profile& profile) {
  Profile bare{.mode = profile.mode,
               .figures = profile.figures,
               .program = profile.program,
               .hz = profile.hz,
               .sample_rate = profile.sample_rate,
               .start_unix_ns = profile.start_unix_ns,
               .functions = profile.functions,
               .allocation_types = profile.allocation_types,
               .gc_phases = profile.gc_phases,
               .tasks = profile.tasks,
               .workers = profile.workers,
               .tree = profile.tree,
               .metrics = profile.metrics,
               .system_metrics = profile.system_metrics,
               .stretch = profile.stretch,
               .vm = profile.vm,
               .work_version = profile.work_version};
  for (Task& task : bare.tasks) task = {.name = task.name};
  for (Worker& worker : bare.workers) worker = {worker.name, worker.process_id};
  for (TreeNode& node : bare.tree.nodes) node.self = {};
  return bare;
}

void keep_moments_in(const Window& window, Profile& profile) {
  const Nanoseconds start = profile.start_unix_ns;
  std::erase_if(profile.frames.kept, [&](const Frame& frame) {
    return !window.takes(start + frame.start_ns, start + frame.start_ns + frame.duration_ns);
  });
  std::erase_if(profile.events,
                [&](const Event& event) { return !window.holds(start + event.timestamp_ns); });
  profile.outline.clear();
  // A run is in the increment in which it ends.
  std::erase_if(profile.zone_runs, [&](const ZoneRun& run) {
    return !window.holds(start + run.start_ns + run.duration_ns);
  });
  for (std::vector<GcPause>* pauses : {&profile.gc.recent, &profile.gc.longest}) {
    std::erase_if(*pauses,
                  [&](const GcPause& pause) { return !window.holds(start + pause.start_ns); });
  }
}

void drop_idle_stacks(Profile& profile) {
  const std::vector<TreeNode>& nodes = profile.tree.nodes;
  std::vector<bool> is_needed(nodes.size());
  const auto need = [&](const auto& rows) {
    for (const auto& row : rows) is_needed[index_of(row.stack)] = true;
  };
  need(profile.events);
  need(profile.outline);
  need(profile.gc.recent);
  need(profile.gc.longest);
  for (std::size_t i = nodes.size(); i-- > 1;) {
    if (nodes[i].self != Weights{}) is_needed[i] = true;
    if (is_needed[i]) is_needed[index_of(nodes[i].parent)] = true;
  }
  ReshapedTree kept{{{nodes.front()}}, std::vector<NodeId>(nodes.size())};
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    if (!is_needed[i]) continue;
    kept.moved_to[i] = static_cast<NodeId>(kept.tree.nodes.size());
    kept.tree.nodes.push_back(
        {nodes[i].function, kept.moved_to[index_of(nodes[i].parent)], nodes[i].self});
  }
  replace_tree(profile, std::move(kept));
}

void drop_idle_functions(Profile& profile) {
  std::vector<Function> all = std::exchange(profile.functions, reserved_functions());
  std::vector<FunctionId> moved_to(all.size());
  const auto keep = [&](FunctionId& id) {
    if (id < FunctionId::FirstDefined) return;
    FunctionId& kept = moved_to[index_of(id)];
    if (kept == FunctionId::None) {
      kept = static_cast<FunctionId>(profile.functions.size());
      profile.functions.push_back(std::move(all[index_of(id)]));
    }
    id = kept;
  };
  const auto keep_those_of = [&](auto& rows) {
    for (auto& row : rows) keep(row.function);
  };
  keep_those_of(profile.tree.nodes);
  keep_those_of(profile.records);
  keep_those_of(profile.sites);
  keep_those_of(profile.events);
  keep_those_of(profile.outline);
  for (Frame& frame : profile.frames.kept) keep_those_of(frame.tree.nodes);
  for (AllocationSite& site : profile.sites) keep(site.where.function);
  for (LineRecord& line : profile.lines) keep(line.where.function);
  for (Branch& branch : profile.branches) keep(branch.where.function);
  for (ZoneFigures& row : profile.zones) keep(row.zone);
  for (ZoneRun& run : profile.zone_runs) {
    keep(run.zone);
    keep(run.where.function);
    keep_those_of(run.tree.nodes);
  }
  for (Wait& wait : profile.waits) keep(wait.where.function);
  std::ranges::for_each(profile.unfinished_stack.functions, keep);
  keep(profile.unfinished_stack.where.function);
  for (CallEdge& edge : profile.edges) {
    keep(edge.caller);
    keep(edge.callee);
  }
}

void move_start(Profile& profile, Nanoseconds start_unix_ns) {
  const Nanoseconds shift = std::exchange(profile.start_unix_ns, start_unix_ns) - start_unix_ns;
  if (profile.gc.peak_heap_bytes > 0) profile.gc.peak_at_ns += shift;
  for (Event& event : profile.events) event.timestamp_ns += shift;
  for (Event& event : profile.outline) event.timestamp_ns += shift;
  for (GcPause& pause : profile.gc.recent) pause.start_ns += shift;
  for (GcPause& pause : profile.gc.longest) pause.start_ns += shift;
  for (Frame& frame : profile.frames.kept) frame.start_ns += shift;
  for (ZoneRun& run : profile.zone_runs) run.start_ns += shift;
}

}  // namespace perilune::profiler
