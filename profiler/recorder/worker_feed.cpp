#include "profiler/recorder/worker_feed.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/frames.h"
#include "profiler/analysis/narrowing/stretches.h"
#include "profiler/capture/capture_writer.h"
#include "profiler/recorder/blocked_calls.h"

namespace perilune::profiler {
namespace {

// Leaves only the table entries that are used. Readers take the frames' figures from the frames.
Profile trimmed(Profile increment) {
  drop_idle_stacks(increment);
  summarize_frames(increment);
  drop_idle_functions(increment);
  increment.frames.durations = {};
  increment.frames.slowest.clear();
  // A pause's event follows those made inside it.
  keep_first_by(increment.events, SIZE_MAX, [](const Event& event) { return event.timestamp_ns; });
  return increment;
}

template <typename Row>
std::vector<Row> take_first(std::vector<Row>& rows, std::size_t count) {
  const auto end = rows.begin() + static_cast<std::ptrdiff_t>(count);
  std::vector<Row> taken(std::make_move_iterator(rows.begin()), std::make_move_iterator(end));
  rows.erase(rows.begin(), end);
  return taken;
}

// The figures stay with the later half, so that its own frames never push them out of the folder.
Profile take_earlier_half(Profile& increment) {
  Profile earlier = tables_of(increment);
  earlier.frames.kept = take_first(increment.frames.kept, (increment.frames.kept.size() + 1) / 2);
  earlier.events = take_first(increment.events, increment.events.size() / 2);
  return earlier;
}

}  // namespace

std::optional<Profile> WorkerFeed::take(bool is_last) {
  // Frames first, so that the increment's tables have every function that they name.
  NewFrames frames = metrics_ != nullptr
                         ? metrics_->take_new_frames()
                         : NewFrames{.generation = profiler_->progress().generation};
  const Nanoseconds now = profiler_->progress().now;
  const std::uint64_t earlier_activity = activity_;
  const bool is_idle = profiler_->has_been_idle(activity_) && !is_behind_;
  if (is_behind_ || activity_ != earlier_activity)
    is_behind_ = !profiler_->catch_up_from_outside(false);
  // Readers drop the live heap of a worker that falls silent.
  if (is_idle && frames.frames.empty() && !has_live_heap_ && !is_last) {
    taken_until_ = std::max(taken_until_, now);
    return std::nullopt;
  }
  if (activity_ != earlier_activity || peeked_.empty()) peeked_ = profiler_->peek_unfinished_call();
  Snapshot snapshot = increments_.take(*profiler_, is_last);
  Profile& increment = snapshot.profile;
  if (std::exchange(generation_, snapshot.generation) != snapshot.generation) taken_until_ = 0;
  has_live_heap_ = increment.figures.has(Figure::LiveHeap);
  increment.stretch.from_ns = taken_until_;
  // After a reset, the frames and the time are those of the profile before.
  if (frames.generation == snapshot.generation) {
    taken_until_ = std::max(taken_until_, now);
    increment.frames.kept = std::move(frames.frames);
    increment.metrics = std::move(frames.metrics);
    increment.system_metrics = std::move(frames.system_metrics);
    increment.dropped_frames = frames.dropped;
  }
  increment.stretch.until_ns = taken_until_;
  for (Worker& worker : increment.workers) worker.name = name_;
  std::uint64_t activity = activity_;
  std::ignore = profiler_->has_been_idle(activity);
  if (activity != activity_) peeked_.clear();
  name_blocked_calls(peeked_, increment);
  return std::move(snapshot.profile);
}

Dropped Dropped::all_of(const Profile& increment) {
  return {increment.frames.kept.size() + increment.dropped_frames,
          increment.events.size() + increment.dropped_events,
          increment.wall_time_ns + increment.dropped_ns};
}

Dropped& Dropped::operator+=(const Dropped& other) {
  frames += other.frames;
  events += other.events;
  time_ns += other.time_ns;
  return *this;
}

void Dropped::count_in(Profile& increment) const {
  increment.dropped_frames += frames;
  increment.dropped_events += events;
  increment.dropped_ns += time_ns;
}

void drop_events_past(std::uint64_t bytes, Profile& increment) {
  constexpr std::uint64_t kUsualEventBytes = 16;
  const std::size_t kept =
      std::min<std::uint64_t>(increment.events.size(), bytes / kUsualEventBytes);
  increment.dropped_events += take_first(increment.events, increment.events.size() - kept).size();
}

std::vector<EncodedPart> encode_increment(Profile increment, std::uint64_t limit,
                                          std::uint64_t& last_number) {
  std::vector<EncodedPart> parts;
  std::vector<Profile> latest_first;
  // A snapshot is a part of its own, so that one which doesn't fit in the folder costs nothing
  // else.
  if (!increment.heaps.empty()) {
    latest_first.push_back(tables_of(increment));
    latest_first.back().heaps = std::exchange(increment.heaps, {});
  }
  latest_first.push_back(std::move(increment));
  while (!latest_first.empty()) {
    Profile piece = trimmed(std::move(latest_first.back()));
    latest_first.pop_back();
    std::string bytes;
    encode_part(piece, ++last_number, Coverage::Increment,
                [&](std::string_view chunk) { bytes += chunk; });
    if (bytes.size() <= limit || piece.frames.kept.size() + piece.events.size() <= 1) {
      parts.push_back({std::move(bytes), Dropped::all_of(piece)});
      continue;
    }
    Profile earlier = take_earlier_half(piece);
    latest_first.push_back(std::move(piece));
    latest_first.push_back(std::move(earlier));
  }
  return parts;
}

}  // namespace perilune::profiler
