// Figures by function, by line and by type, in the terms of every weight.
//
// A profile keeps a figure where it is most accurate: in flat records where it has them, and in
// the tree otherwise. These tables make that choice once, so that all reports agree.
#pragma once

#include <cstdint>
#include <vector>

#include "profiler/core/weight_table.h"

namespace perilune::profiler {

// Readers refuse larger totals, which leaves room to add or subtract two of them.
inline constexpr std::int64_t kLargestTotal = (std::int64_t{1} << 62) - 1;

struct FunctionRow {
  FunctionId function = FunctionId::None;
  Weights self{};
  Weights total{};  // Known as well as Figures::of_stacks says.
  CallRecord record{};
};

struct LineRow {
  SourceLine where{};  // Functions that share a line share a row, under one of them.
  Weights self{};
  std::uint64_t hits = 0;
  bool is_counted = false;
};

struct TypeRow {
  TypeId type{};
  Weights self{};
};

// One row for each entry of the function table, in its order.
std::vector<FunctionRow> figures_by_function(const Profile& profile);

// The functions that have any figure, largest `self[weight]` first.
std::vector<FunctionRow> function_rows(const Profile& profile, Weight weight);
std::vector<LineRow> line_rows(const Profile& profile, Weight weight);
// Largest number of bytes first.
std::vector<TypeRow> type_rows(const Profile& profile);
void sort_by_bytes(std::vector<TypeRow>& rows);
// The tasks that had a coroutine, longest run time first.
std::vector<Task> task_rows(const Profile& profile);

Weights weights_of(const LineRecord& line);
Weights weights_of(const AllocationSite& site);

// How well a function's own `weight` is known.
Accuracy accuracy_by_function(const Figures& figures, Weight weight);

// The whole profile's `weight`: exact for calls and allocations, even where stacks are sampled.
std::int64_t total_weight(const Profile& profile, Weight weight);

// The weights that the profile's stacks have any of.
std::vector<Weight> stack_weights(const Profile& profile);

// Work is counted by function. This deals each function's out to its stacks, in proportion to their
// time, so that the tree adds up to the whole.
void deal_work_to_stacks(Profile& profile);

// Sets the times of the call records to those of the tree.
void take_times_from_tree(Profile& profile);

// Whether `event_counts` is known for this kind, in a profile that counts calls or is empty.
bool counts_events_of(const Figures& figures, EventKind kind);

}  // namespace perilune::profiler
