#include "profiler/analysis/combining/merge.h"

#include <algorithm>
#include <limits>

#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/frames.h"
#include "profiler/analysis/requests.h"
#include "profiler/analysis/unfinished.h"

namespace perilune::profiler {
namespace {

absl::Status counts_too_large() {
  return absl::OutOfRangeError("the counts are too large to add up");
}

}  // namespace

ProfileMerger::ProfileMerger() : sum_(std::make_unique<ProfileSum>()) {}
ProfileMerger::ProfileMerger(ProfileMerger&&) noexcept = default;
ProfileMerger& ProfileMerger::operator=(ProfileMerger&&) noexcept = default;
ProfileMerger::~ProfileMerger() = default;

absl::Status ProfileMerger::add(const Profile& profile, Coverage coverage) {
  if (absl::Status status = check_same_units(sum_->profile, profile); !status.ok()) return status;
  const std::int64_t scale = sum_->profile.count_scale;
  const std::int64_t time = total_weight(profile, Weight::Time);
  if (time > kLargestTotal - sum_->time) return counts_too_large();
  if (scale == 0 || profile.count_scale == 0 || scale == profile.count_scale) {
    sum_->add(profile, coverage);
    return absl::OkStatus();
  }
  Profile earlier = result();
  Profile later = profile;
  const std::int64_t finest = std::max(scale, profile.count_scale);
  absl::Status status = rescale_counts(earlier, finest);
  status.Update(rescale_counts(later, finest));
  if (!status.ok()) return status;
  sum_ = std::make_unique<ProfileSum>();
  sum_->add(earlier, coverage);
  sum_->add(later, coverage);
  return absl::OkStatus();
}

void ProfileMerger::limit_events(std::size_t count) {
  std::vector<Event>& events = sum_->profile.events;
  if (events.size() <= 2 * count) return;
  sum_->profile.dropped_events += events.size() - count;
  events.erase(events.begin(), events.end() - static_cast<std::ptrdiff_t>(count));
}

void ProfileMerger::drop_live_heap_of_silent_workers(Nanoseconds silence) {
  Nanoseconds newest = 0;
  for (const auto& share : sum_->live) newest = std::max(newest, share.until_unix_ns);
  for (auto& share : sum_->live) {
    if (share.until_unix_ns < newest - silence) sum_->withdraw(share);
  }
}

Profile ProfileMerger::result() const {
  constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
  Profile profile = sum_->profile;
  profile.tree = sum_->tree.tree();
  for (const auto& [run, call] : sum_->unfinished) {
    add_unfinished_call(profile, run.second, call.first, call.second);
  }
  keep_slowest_runs(profile.zone_runs);
  for (ZoneRun& run : profile.zone_runs) run.start_ns -= profile.start_unix_ns;
  if (profile.gc.peak_heap_bytes > 0) profile.gc.peak_at_ns -= profile.start_unix_ns;
  for (Event& event : profile.events) event.timestamp_ns -= profile.start_unix_ns;
  for (Event& event : profile.outline) event.timestamp_ns -= profile.start_unix_ns;
  keep_first_by(profile.outline, kAll, [](auto& event) { return event.timestamp_ns; });
  for (GcPause& pause : profile.gc.recent) pause.start_ns -= profile.start_unix_ns;
  for (GcPause& pause : profile.gc.longest) pause.start_ns -= profile.start_unix_ns;
  for (Frame& frame : profile.frames.kept) frame.start_ns -= profile.start_unix_ns;
  keep_first_by(profile.events, kAll, [](auto& event) { return event.timestamp_ns; });
  keep_first_by(profile.gc.recent, kAll, [](auto& pause) { return pause.start_ns; });
  keep_first_by(profile.frames.kept, kAll, [](auto& frame) { return frame.start_ns; });
  tidy_columns(profile);
  return profile;
}

Profile compacted(const Profile& profile) {
  ProfileMerger merger;
  merger.add(profile).IgnoreError();  // A first input has no units to differ from.
  Profile result = merger.result();
  result.stretch = profile.stretch;
  return result;
}

absl::Status check_same_units(const Profile& first, const Profile& second) {
  if (is_blank(first) || is_blank(second)) return absl::OkStatus();
  if ((first.count_scale == 0) == (second.count_scale == 0)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the units differ: a capture holds nanoseconds, and folded stacks hold plain counts");
}

absl::Status rescale_counts(Profile& profile, std::int64_t scale) {
  const std::int64_t factor = scale / profile.count_scale;
  if (total_weight(profile, Weight::Time) > kLargestTotal / factor) {
    return counts_too_large();
  }
  for (TreeNode& node : profile.tree.nodes) node.self[Weight::Time] *= factor;
  profile.count_scale = scale;
  return absl::OkStatus();
}

}  // namespace perilune::profiler
