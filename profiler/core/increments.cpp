#include "profiler/core/increments.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace perilune::profiler {
namespace {

// Figures are read while the program runs, so one may seem to have gone back a little.
template <typename Number>
void take_away(Number& now, Number before) {
  now = now > before ? now - before : 0;
}

template <typename Row, typename... Members>
void take_away(Row& now, const Row& before, Members Row::*... members) {
  (take_away(now.*members, before.*members), ...);
}

// Each increment has the whole live heap, changed or not.
bool holds_a_level(const AllocationSite& site) { return site.live_bytes > 0; }
bool holds_a_level(const auto& /*row*/) { return false; }

// Subtracts rows of the same key, and drops those in which nothing changed.
template <typename Row, typename KeyOf, typename... Members>
void take_away_rows(std::vector<Row>& now, const std::vector<Row>& before, KeyOf key_of,
                    Members Row::*... members) {
  absl::flat_hash_map<decltype(key_of(now.front())), const Row*> earlier(2 * before.size());
  for (const Row& row : before) earlier.emplace(key_of(row), &row);
  std::size_t kept = 0;
  for (Row& row : now) {
    if (const auto found = earlier.find(key_of(row)); found != earlier.end()) {
      if (row == *found->second && !holds_a_level(row)) continue;
      take_away(row, *found->second, members...);
    }
    now[kept++] = row;
  }
  now.resize(kept);
}

void take_away_tables(Profile& now, const Profile& before) {
  take_away_rows(
      now.records, before.records, [](const CallRecord& row) { return row.function; },
      &CallRecord::calls, &CallRecord::self_ns, &CallRecord::total_ns, &CallRecord::cpu_self_ns,
      &CallRecord::cpu_total_ns, &CallRecord::closures_created);
  take_away_rows(
      now.edges, before.edges,
      [](const CallEdge& row) { return std::pair(row.caller, row.callee); }, &CallEdge::calls,
      &CallEdge::tail_calls);
  take_away_rows(
      now.lines, before.lines,
      [](const LineRecord& row) { return std::pair(row.where.function, row.where.line); },
      &LineRecord::self_ns, &LineRecord::cpu_self_ns);
  take_away_rows(
      now.sites, before.sites,
      [](const AllocationSite& row) {
        return std::tuple(row.function, row.where.function, row.where.line, row.type);
      },
      &AllocationSite::count, &AllocationSite::bytes);
  for (std::size_t i = 0; i < before.tasks.size(); ++i) {
    take_away(now.tasks[i], before.tasks[i], &Task::count, &Task::resumes, &Task::run_ns);
  }
  for (std::size_t i = 0; i < before.workers.size(); ++i) {
    take_away(now.workers[i], before.workers[i], &Worker::samples, &Worker::wall_time_ns,
              &Worker::cpu_time_ns);
  }
}

void take_away_gc(GcFigures& now, const GcFigures& before) {
  take_away(now, before, &GcFigures::cycles, &GcFigures::freed_bytes);
  take_away(now.pauses, before.pauses, &Histogram::count, &Histogram::total_ns);
  for (std::size_t i = 0; i < before.pauses.buckets.size(); ++i) {
    take_away(now.pauses.buckets[i], before.pauses.buckets[i]);
  }
  if (now.pauses.count == 0) now.pauses = {};
  if (before.recent.empty()) return;
  const auto is_old = [&](const GcPause& pause) {
    return pause.start_ns <= before.recent.back().start_ns;
  };
  std::erase_if(now.recent, is_old);
  std::erase_if(now.longest, is_old);
}

void take_away_profile(Profile& now, const Profile& before) {
  take_away(now, before, &Profile::wall_time_ns, &Profile::cpu_time_ns, &Profile::overhead_ns,
            &Profile::outside_ns, &Profile::samples);
  for (std::size_t i = 0; i < kCountedEventKinds; ++i) {
    take_away(now.event_counts[i], before.event_counts[i]);
  }
  take_away_tables(now, before);
  take_away_gc(now.gc, before.gc);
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

  // Had memory run out before this, the next increment would have had it all.
  taken_ = std::move(totals);
  next_event_ += profile.events.size() + profile.dropped_events;
  follower_.confirm();
  return snapshot;
}

}  // namespace perilune::profiler
