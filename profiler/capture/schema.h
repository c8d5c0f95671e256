// The fields of every row of a capture, in the order they are stored.
//
// The encoder and the decoder both walk this one description, so they can't disagree. Files depend
// on it: add fields only at the end of a row, and never remove or reorder one. The rows that
// have figures to add up are listed in figure_table.h.
//
// `io(...)` takes strings, ids, flags, doubles, lists, nested rows and amounts, which are integers
// that can't be negative and that readers sum. `io.position(...)` takes signed integers that are
// never summed, such as timestamps.
#pragma once

#include <concepts>
#include <type_traits>

#include "profiler/analysis/combining/merge.h"
#include "profiler/analysis/figure_table.h"
#include "profiler/capture/chunks.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

// The row that opens and closes a part: everything that is not in a table.
template <typename ProfileType>
struct RunRow {
  ProfileType& profile;
  Coverage coverage = Coverage::WholeRun;
};

void fields(auto& io, RowOf<std::string> auto& row) { io(row); }

void fields(auto& io, RowOf<Histogram> auto& row) {
  io(row.count, row.total_ns, row.min_ns, row.max_ns, row.buckets);
}

template <typename Row>
  requires requires(Row& row) { for_each_field([](auto&&...) {}, row); }
void fields(auto& io, Row& row) {
  const auto store = [&]<typename Role>(Role, auto&& field) {
    if constexpr (OneOf<Role, role::Position>) {
      io.position(field);
    } else if constexpr (OneOf<Role, role::Least>) {
      io(std::get<0>(field));
    } else {
      io(field);
    }
  };
  for_each_field(store, row);
}

template <typename ProfileType>
void fields(auto& io, RunRow<ProfileType>& row) {
  io(row.coverage);
  fields(io, row.profile);
}

void fields(auto& io, RowOf<Function> auto& row) {
  io(row.kind, row.name, row.source, row.path, row.line, row.last_line, row.ordinal, row.captures);
}

void fields(auto& io, RowOf<TreeNode> auto& row) { io(row.function, row.parent, row.self.values); }

void fields(auto& io, RowOf<GcPause> auto& row) {
  io.position(row.start_ns);
  io(row.duration_ns, row.stack, row.phase, row.worker, row.off_processor_ns);
}

void fields(auto& io, RowOf<Metric> auto& row) {
  io(row.name, row.unit, row.count, row.last, row.min, row.max, row.sum, row.skipped);
}

void fields(auto& io, RowOf<MetricValue> auto& row) { io(row.column, row.value); }

void fields(auto& io, RowOf<SlowFrame> auto& row) { io(row.worker, row.index, row.duration_ns); }

void fields(auto& io, RowOf<Frame> auto& row) {
  io(row.worker, row.index, row.marked);
  io.position(row.start_ns);
  io(row.duration_ns, row.gc_ns, row.alloc_bytes, row.metrics, row.system, row.tree.nodes);
}

void fields(auto& io, RowOf<ZoneRun> auto& row) {
  io(row.zone, row.worker);
  io.position(row.start_ns);
  io(row.duration_ns, row.gc_ns, row.suspended_ns, row.held_up_ns, row.text, row.where.function,
     row.where.line, row.tree.nodes);
}

void fields(auto& io, RowOf<Note> auto& row) { io(row.warning, row.text); }

void fields(auto& io, RowOf<SourceText> auto& row) { io(row.key, row.text); }

void fields(auto& io, RowOf<Event> auto& row) {
  io.position(row.timestamp_ns);
  io.position(row.value);
  io(row.kind, row.function, row.stack, row.task, row.worker, row.detail);
}

// Calls `visit(kind, rows)` for each table. What matters most comes first, for the sake of a file
// that gets cut.
void for_each_table(RowOf<Profile> auto& profile, auto visit) {
  visit(ChunkKind::Functions, profile.functions);
  visit(ChunkKind::AllocationTypes, profile.allocation_types);
  visit(ChunkKind::GcPhases, profile.gc_phases);
  visit(ChunkKind::Tasks, profile.tasks);
  visit(ChunkKind::Workers, profile.workers);
  visit(ChunkKind::Nodes, profile.tree.nodes);
  visit(ChunkKind::Records, profile.records);
  visit(ChunkKind::Edges, profile.edges);
  visit(ChunkKind::Lines, profile.lines);
  visit(ChunkKind::Sites, profile.sites);
  visit(ChunkKind::RecentPauses, profile.gc.recent);
  visit(ChunkKind::LongestPauses, profile.gc.longest);
  visit(ChunkKind::Metrics, profile.metrics);
  visit(ChunkKind::SystemMetrics, profile.system_metrics);
  visit(ChunkKind::SlowestFrames, profile.frames.slowest);
  visit(ChunkKind::Notes, profile.notes);
  visit(ChunkKind::Sources, profile.sources);
  visit(ChunkKind::Branches, profile.branches);
  visit(ChunkKind::Zones, profile.zones);
  visit(ChunkKind::ZoneRuns, profile.zone_runs);
  visit(ChunkKind::Waits, profile.waits);
  visit(ChunkKind::Frames, profile.frames.kept);
  visit(ChunkKind::Outline, profile.outline);
  visit(ChunkKind::Events, profile.events);
}

template <typename Value>
concept NumberField = std::integral<Value> || std::is_enum_v<Value>;

}  // namespace perilune::profiler
