#include "profiler/recorder/increments.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "profiler/analysis/figure_table.h"
#include "profiler/analysis/flat_figures.h"

namespace perilune::profiler {
namespace {

// Subtracts rows of the same key, and drops those in which nothing changed.
template <typename Row, typename KeyOf>
void take_away_rows(std::vector<Row>& now, const std::vector<Row>& before, KeyOf key_of) {
  HashMap<decltype(key_of(now.front())), const Row*> earlier;
  earlier.reserve(before.size());
  for (const Row& row : before) earlier.try_emplace(key_of(row), &row);
  std::size_t kept = 0;
  for (Row& row : now) {
    if (const auto found = earlier.find(key_of(row)); found != earlier.end()) {
      if (row == *found->second && !holds_a_level(row)) continue;
      if constexpr (!std::same_as<Row, ZoneRun>) subtract_totals(row, *found->second);
    }
    now[kept++] = row;
  }
  now.resize(kept);
}

void take_away_tables(Profile& now, const Profile& before) {
  take_away_rows(now.records, before.records, [](const CallRecord& row) { return row.function; });
  take_away_rows(now.edges, before.edges,
                 [](const CallEdge& row) { return std::pair(row.caller, row.callee); });
  take_away_rows(now.lines, before.lines, [](const LineRecord& row) {
    return std::pair(row.where.function, row.where.line);
  });
  take_away_rows(now.branches, before.branches, [](const Branch& row) {
    return std::tuple(row.where.function, row.where.line, row.position);
  });
  take_away_rows(now.sites, before.sites, [](const AllocationSite& row) {
    return std::tuple(row.function, row.where.function, row.where.line, row.type);
  });
  take_away_rows(now.zones, before.zones, [](const ZoneFigures& row) { return row.zone; });
  take_away_rows(now.waits, before.waits,
                 [](const Wait& row) { return std::pair(row.where.function, row.where.line); });
  take_away_rows(now.zone_runs, before.zone_runs,
                 [](const ZoneRun& run) { return std::pair(run.zone, run.start_ns); });
  for (std::size_t i = 0; i < before.tasks.size(); ++i) {
    subtract_totals(now.tasks[i], before.tasks[i]);
  }
  for (std::size_t i = 0; i < before.workers.size(); ++i) {
    subtract_totals(now.workers[i], before.workers[i]);
  }
}

void take_away_pauses(GcFigures& now, const GcFigures& before) {
  if (before.recent.empty()) return;
  const auto is_old = [&](const GcPause& pause) {
    return pause.start_ns <= before.recent.back().start_ns;
  };
  std::erase_if(now.recent, is_old);
  std::erase_if(now.longest, is_old);
}

void take_away_profile(Profile& now, const Profile& before) {
  subtract_totals(now, before);
  take_away_tables(now, before);
  take_away_pauses(now.gc, before.gc);
  std::erase_if(now.notes, [&](const Note& note) {
    return std::ranges::find(before.notes, note) != before.notes.end();
  });
}

}  // namespace

Snapshot Increments::take(const Engine& profiler, bool is_last) {
  SnapshotOptions options{.first_event = next_event_,
                          .with_frames = false,
                          .with_owed_time = is_last,
                          .follower = &follower_};
  Snapshot snapshot = profiler.observe(options);
  if (snapshot.generation != generation_) {
    taken_ = {};
    next_event_ = 0;
    if (std::exchange(options.first_event, 0) != 0) snapshot = profiler.observe(options);
    generation_ = snapshot.generation;
  }
  Profile& profile = snapshot.profile;
  // These are not totals, and are too large to copy.
  auto spared =
      std::tuple(std::move(profile.functions), std::move(profile.tree), std::move(profile.events));
  Profile totals = profile;
  std::tie(profile.functions, profile.tree, profile.events) = std::move(spared);
  take_away_profile(profile, taken_);
  deal_work_to_stacks(profile);
  if (!is_last) profile.heaps.clear();

  // Had memory run out before this, the next increment would have had it all.
  taken_ = std::move(totals);
  next_event_ += profile.events.size() + profile.dropped_events;
  follower_.confirm();
  return snapshot;
}

}  // namespace perilune::profiler
