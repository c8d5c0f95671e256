#include "profiler/capture/part_sum.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/frames.h"
#include "profiler/analysis/unfinished.h"
#include "profiler/core/notes.h"

namespace perilune::profiler {
namespace {

// A full folder can hold twenty times as many of either, which would take gigabytes.
constexpr std::size_t kEventsRead = 1'000'000;
constexpr std::size_t kFrameNodesRead = 4'000'000;
// A range shorter than a recorder's increments is better served by frames.
constexpr Nanoseconds kShortWindow = 500'000'000;

std::string in_seconds(Nanoseconds time) {
  const std::int64_t milliseconds = time / 1'000'000;
  return absl::StrCat(static_cast<double>(milliseconds) / 1e3, " s");
}

Nanoseconds end_of_run(const Profile& profile) {
  Nanoseconds end = 0;
  for (const Worker& worker : profile.workers) end = std::max(end, worker.wall_time_ns);
  for (const Frame& frame : profile.frames.kept)
    end = std::max(end, frame.start_ns + frame.duration_ns);
  return end;
}

// The collector's totals can't be divided, but its pauses are events.
void take_pauses_from_events(Profile& profile) {
  profile.gc.pauses = {};
  for (const Event& event : profile.events) {
    if (event.kind == EventKind::GcPause)
      profile.gc.pauses.add(std::max<Nanoseconds>(event.value, 0));
  }
}

void cover(std::optional<Window>& covered, Nanoseconds from, Nanoseconds until) {
  covered = covered ? Window{std::min(covered->from, from), std::max(covered->until, until)}
                    : Window{from, until};
}

void note_drops(Profile& profile) {
  if (profile.dropped_frames == 0 && profile.dropped_ns == 0) return;
  profile.notes.push_back(
      {true,
       absl::StrCat("the recorder could not write everything: it dropped ", profile.dropped_frames,
                    " frames, and the figures of ", in_seconds(profile.dropped_ns))});
}

}  // namespace

void PartSum::shorten_unfinished_call(Profile& increment, bool is_taken) {
  if (increment.workers.empty()) return;
  Nanoseconds& earlier = before_window_[{increment.start_unix_ns, increment.workers.front().name}];
  Nanoseconds& unfinished = increment.stretch.unfinished_ns;
  if (!is_taken) {
    earlier = unfinished;
  } else if (increment.wall_time_ns > 0) {
    take_back_time(increment, std::exchange(earlier, 0));
  } else {
    unfinished -= std::min(unfinished, earlier);
  }
}

// False if nothing is left.
bool PartSum::cut(CapturePart& part) {
  Profile& profile = part.profile;
  const bool is_increment = part.coverage == Coverage::Increment;
  const Nanoseconds from = profile.start_unix_ns + profile.stretch.from_ns;
  const Nanoseconds until =
      profile.start_unix_ns + (is_increment ? profile.stretch.until_ns : end_of_run(profile));
  end_ = std::max(end_, until);
  if (!is_increment && window_.from <= from && window_.until >= until) return true;

  keep_moments_in(window_, profile);
  if (!is_increment) {
    has_cut_run_ |= !profile.frames.kept.empty();
    return !profile.frames.kept.empty();
  }
  const bool is_taken = window_.takes(from, until);
  shorten_unfinished_call(profile, is_taken);
  if (is_taken) {
    cover(covered_, from, until);
    return true;
  }
  if (profile.frames.kept.empty() && profile.events.empty() && profile.zone_runs.empty())
    return false;
  Profile moments = tables_of(profile);
  moments.frames.kept = std::move(profile.frames.kept);
  moments.events = std::move(profile.events);
  moments.zone_runs = std::move(profile.zone_runs);
  moments.stretch = {};
  profile = std::move(moments);
  return true;
}

// Past the bound, only the slowest frames can still be opened.
void PartSum::thin_trees(std::vector<Frame>& frames) {
  const bool is_full = tree_nodes_ > kFrameNodesRead;
  const Nanoseconds slow = is_full ? durations_.percentile_ns(0.99) : 0;
  for (Frame& frame : frames) {
    durations_.add(frame.duration_ns);
    if (is_full && frame.duration_ns <= slow) {
      frame.tree = {};
      ++trees_left_out_;
    }
    tree_nodes_ += frame.tree.nodes.size();
  }
}

// A line that never runs is in one increment only, the first after its code was loaded.
void PartSum::note_beginning(const Profile& increment) {
  if (!increment.figures.has(Figure::Work) || increment.stretch.until_ns == 0) return;
  const bool is_first = counted_runs_.insert(increment.start_unix_ns).second;
  lacks_idle_lines_ |= is_first && increment.stretch.from_ns > 0;
}

absl::Status PartSum::add(CapturePart part) {
  if (window_ != Window{}) {
    if (part.profile.count_scale != 0) {
      return absl::InvalidArgumentError("folded stacks have no times to take a range of");
    }
    if (!cut(part)) return absl::OkStatus();
  }
  has_parts_ = true;
  if (part.coverage != Coverage::Increment) return merger_.add(part.profile, part.coverage);
  has_increments_ = true;
  note_beginning(part.profile);
  thin_trees(part.profile.frames.kept);
  absl::Status status = merger_.add(part.profile, part.coverage);
  merger_.limit_events(kEventsRead);
  return status;
}

absl::StatusOr<Profile> PartSum::result() const {
  if (!has_parts_ && window_ != Window{}) {
    return absl::OutOfRangeError(
        absl::StrCat("no frame or slice lies in that range; the input lasts ",
                     in_seconds(std::max(end_, start_) - start_)));
  }
  Profile profile = merger_.result();
  if (has_increments_ || has_cut_run_) summarize_frames(profile);
  if (profile.mode && (has_increments_ || has_cut_run_)) move_start(profile, start_);

  const std::vector<Frame>& frames = profile.frames.kept;
  const bool is_short = window_.from > 0 && window_.until - window_.from < kShortWindow &&
                        std::ranges::any_of(frames, &Frame::marked);
  std::optional<Window> covered = covered_;
  if (has_cut_run_ || is_short || (prefers_frames_ && !frames.empty() && trees_left_out_ == 0)) {
    covered.reset();
    for (const Frame& frame : frames) {
      cover(covered, start_ + frame.start_ns, start_ + frame.start_ns + frame.duration_ns);
    }
    take_pauses_from_events(profile);
    rebuild_from_frames(profile);
    profile.notes.push_back({.text = "stacks are those of the frames in the range; calls, lines "
                                     "and allocation sites are not known by frame"});
  }
  if (covered) {
    profile.stretch = {covered->from - start_, covered->until - start_};
    profile.notes.push_back(
        {.text = absl::StrCat("the stacks cover ", in_seconds(profile.stretch.from_ns), " to ",
                              in_seconds(profile.stretch.until_ns), " of the input")});
  }
  if (trees_left_out_ > 0) {
    profile.notes.push_back(
        {.text = absl::StrCat(trees_left_out_,
                              " of the faster frames are without their trees; a shorter range of "
                              "time has them")});
  }
  if (lacks_idle_lines_ && profile.figures.has(Figure::Work)) {
    profile.notes.push_back(
        {true,
         "without the start of the run, lines that never ran are not listed, so coverage seems "
         "higher than it is; read the whole recording, or use --profile-out"});
  }
  // One idle worker doesn't speak for the rest.
  std::erase_if(profile.notes, [&](const Note& note) {
    return profile.samples > 0 && note.text.starts_with(kTooShortToSample);
  });
  note_drops(profile);
  return profile;
}

absl::StatusOr<Profile> sum_parts(const std::function<std::optional<CapturePart>()>& next,
                                  const TimeRange& range,
                                  std::optional<Nanoseconds> start_unix_ns) {
  std::optional<CapturePart> first = next();
  if (!first) return Profile();
  std::optional<CapturePart> part = next();
  if (!part && first->coverage == Coverage::WholeRun && !range.is_set()) {
    return std::move(first->profile);
  }
  const Nanoseconds start =
      start_unix_ns.value_or(first->profile.start_unix_ns + first->profile.stretch.from_ns);
  PartSum sum(start, window_of(range, start));
  absl::Status status = sum.add(*std::exchange(first, {}));
  for (; part && status.ok(); part = next()) status = sum.add(*std::move(part));
  if (!status.ok()) return status;
  return sum.result();
}

}  // namespace perilune::profiler
