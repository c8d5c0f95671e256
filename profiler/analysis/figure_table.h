// The one list of each row's fields, with the role of each. Captures store the fields in this
// order, merges add them by their roles, and a recording's increments subtract them so. To give a
// row a new field, append a line to its list: files depend on the order, so never remove or move
// one.
//
// Each `for_each_field` calls `visit(role, field...)`, with that field of every row given.
#pragma once

#include <algorithm>
#include <concepts>
#include <tuple>
#include <type_traits>

#include "profiler/core/profile.h"

namespace perilune::profiler {

template <typename Row, typename Type>
concept RowOf = std::same_as<std::remove_const_t<Row>, Type>;

namespace role {
struct Label {};     // Says what the row is about.
struct Position {};  // The same, for a number that may be negative, such as a timestamp.
struct Total {};     // Grows from the start of the profile.
struct Gain {};      // Adds up as a total does, but a snapshot has only what is new.
struct Level {};     // Adds up over workers, and goes up and down in time.
struct Most {};
struct Latest {};  // Each increment has it anew.
struct Least {};  // Comes as a tuple with the count that it is the least of, which is listed first.
}  // namespace role

void for_each_field(auto visit, RowOf<CallRecord> auto&... rows) {
  visit(role::Label{}, rows.function...);
  visit(role::Total{}, rows.calls...);
  visit(role::Total{}, rows.self_ns...);
  visit(role::Total{}, rows.total_ns...);
  visit(role::Total{}, rows.cpu_self_ns...);
  visit(role::Total{}, rows.cpu_total_ns...);
  visit(role::Least{}, std::tie(rows.min_ns, rows.calls)...);
  visit(role::Most{}, rows.max_ns...);
  visit(role::Total{}, rows.closures_created...);
  visit(role::Total{}, rows.compiled_ns...);
  visit(role::Total{}, rows.runs...);
}

void for_each_field(auto visit, RowOf<CallEdge> auto&... rows) {
  visit(role::Label{}, rows.caller...);
  visit(role::Label{}, rows.callee...);
  visit(role::Total{}, rows.calls...);
  visit(role::Total{}, rows.tail_calls...);
}

void for_each_field(auto visit, RowOf<LineRecord> auto&... rows) {
  visit(role::Label{}, rows.where.function...);
  visit(role::Label{}, rows.where.line...);
  visit(role::Total{}, rows.self_ns...);
  visit(role::Total{}, rows.cpu_self_ns...);
  visit(role::Total{}, rows.hits...);
  visit(role::Total{}, rows.work...);
  visit(role::Most{}, rows.is_counted...);
}

void for_each_field(auto visit, RowOf<Branch> auto&... rows) {
  visit(role::Label{}, rows.where.function...);
  visit(role::Label{}, rows.where.line...);
  visit(role::Label{}, rows.position...);
  visit(role::Total{}, rows.taken...);
  visit(role::Total{}, rows.passed...);
}

void for_each_field(auto visit, RowOf<AllocationSite> auto&... rows) {
  visit(role::Label{}, rows.function...);
  visit(role::Label{}, rows.where.function...);
  visit(role::Label{}, rows.where.line...);
  visit(role::Label{}, rows.type...);
  visit(role::Total{}, rows.count...);
  visit(role::Total{}, rows.bytes...);
  visit(role::Level{}, rows.live_count...);
  visit(role::Level{}, rows.live_bytes...);
  visit(role::Level{}, rows.peak_bytes...);
}

void for_each_field(auto visit, RowOf<Task> auto&... rows) {
  visit(role::Label{}, rows.name...);
  visit(role::Total{}, rows.count...);
  visit(role::Total{}, rows.resumes...);
  visit(role::Total{}, rows.run_ns...);
  visit(role::Most{}, rows.longest_run_ns...);
}

void for_each_field(auto visit, RowOf<ZoneFigures> auto&... rows) {
  visit(role::Label{}, rows.zone...);
  visit(role::Total{}, rows.durations...);
  visit(role::Total{}, rows.gc_ns...);
  visit(role::Total{}, rows.suspended_ns...);
}

void for_each_field(auto visit, RowOf<Wait> auto&... rows) {
  visit(role::Label{}, rows.where.function...);
  visit(role::Label{}, rows.where.line...);
  visit(role::Total{}, rows.count...);
  visit(role::Total{}, rows.total_ns...);
  visit(role::Most{}, rows.max_ns...);
}

void for_each_field(auto visit, RowOf<Worker> auto&... rows) {
  visit(role::Label{}, rows.name...);
  visit(role::Position{}, rows.process_id...);
  visit(role::Total{}, rows.samples...);
  visit(role::Total{}, rows.wall_time_ns...);
  visit(role::Total{}, rows.cpu_time_ns...);
  visit(role::Latest{}, rows.heap_floors...);
}

// Everything that is in none of a profile's tables.
void for_each_field(auto visit, RowOf<Profile> auto&... runs) {
  visit(role::Label{}, runs.mode...);
  visit(role::Label{}, runs.figures.accuracy...);
  visit(role::Label{}, runs.program...);
  visit(role::Label{}, runs.hz...);
  visit(role::Most{}, runs.sample_rate...);
  visit(role::Position{}, runs.start_unix_ns...);
  visit(role::Label{}, runs.count_scale...);
  visit(role::Total{}, runs.wall_time_ns...);
  visit(role::Total{}, runs.cpu_time_ns...);
  visit(role::Total{}, runs.overhead_ns...);
  visit(role::Total{}, runs.outside_ns...);
  visit(role::Total{}, runs.samples...);
  visit(role::Gain{}, runs.dropped_events...);
  visit(role::Total{}, runs.event_counts...);
  visit(role::Total{}, runs.gc.pauses...);
  visit(role::Total{}, runs.gc.cycles...);
  visit(role::Total{}, runs.gc.freed_bytes...);
  visit(role::Most{}, runs.gc.peak_heap_bytes...);
  visit(role::Gain{}, runs.frames.durations...);
  visit(role::Gain{}, runs.dropped_frames...);
  visit(role::Gain{}, runs.dropped_ns...);
  visit(role::Position{}, runs.stretch.from_ns...);
  visit(role::Position{}, runs.stretch.until_ns...);
  visit(role::Position{}, runs.stretch.unfinished_ns...);
  visit(role::Label{}, runs.vm...);
  visit(role::Position{}, runs.gc.peak_at_ns...);
  visit(role::Most{}, runs.work_version...);
  visit(role::Label{}, runs.unfinished_stack.functions...);
  visit(role::Label{}, runs.unfinished_stack.where.function...);
  visit(role::Label{}, runs.unfinished_stack.where.line...);
  visit(role::Total{}, runs.put_aside_ns...);
  visit(role::Total{}, runs.repeated_compiles...);
}

// Each increment has such a row whole, changed or not.
inline bool holds_a_level(const AllocationSite& site) {
  return site.live_bytes > 0 || site.peak_bytes > 0;
}
bool holds_a_level(const auto& /*row*/) { return false; }

template <typename Role, typename... Roles>
concept OneOf = (std::same_as<Role, Roles> || ...);

template <typename Amount>
void add_amount(Amount& sum, const Amount& amount) {
  if constexpr (std::integral<Amount>) {
    sum += amount;
  } else if constexpr (std::same_as<Amount, Histogram>) {
    sum.merge(amount);
  } else {
    for (std::size_t i = 0; i < amount.size(); ++i) sum[i] += amount[i];
  }
}

// Figures are read while the program runs, so one may seem to have gone back a little.
template <typename Amount>
void subtract_amount(Amount& now, const Amount& before) {
  if constexpr (std::integral<Amount>) {
    now = now > before ? now - before : 0;
  } else if constexpr (std::same_as<Amount, Histogram>) {
    subtract_amount(now.count, before.count);
    subtract_amount(now.total_ns, before.total_ns);
    subtract_amount(now.buckets, before.buckets);
    if (now.count == 0) now = {};
    now.trim();
  } else {
    for (std::size_t i = 0; i < before.size(); ++i) subtract_amount(now[i], before[i]);
  }
}

template <typename Row>
void add_figures(Row& sum, const Row& row) {
  const auto add = []<typename Role>(Role, auto&& to, const auto& from) {
    if constexpr (OneOf<Role, role::Total, role::Gain, role::Level>) {
      add_amount(to, from);
    } else if constexpr (OneOf<Role, role::Most>) {
      to = std::max(to, from);
    } else if constexpr (OneOf<Role, role::Latest>) {
      if (!from.empty()) to = from;
    } else if constexpr (OneOf<Role, role::Least>) {
      const auto [least, count_with_row] = to;
      const auto [value, count] = from;
      if (count > 0) least = count_with_row == count ? value : std::min(least, value);
    }
  };
  for_each_field(add, sum, row);
}

// Leaves what the totals have gained since `before`, and all else as it stands.
template <typename Row>
void subtract_totals(Row& now, const Row& before) {
  const auto subtract = []<typename Role>(Role, auto&& from, const auto& earlier) {
    if constexpr (OneOf<Role, role::Total>) subtract_amount(from, earlier);
  };
  for_each_field(subtract, now, before);
}

}  // namespace perilune::profiler
