// Adds profiles together: several runs, or the increments of a recording.
//
// Ids mean nothing outside their own profile, so every table is joined by content, and only the
// entries that something refers to are carried over. Times and counts add up, timestamps move to
// a common start, and each figure is as accurate as the least accurate input.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

enum class Coverage : std::uint8_t {
  // A run of its own, whose workers are distinct from all others.
  WholeRun,
  // What a worker collected since its last increment. Workers with the same name and process id
  // are one. The live heap is a level, not a sum: an increment that has any live bytes replaces
  // those of its worker's earlier increments. So is the time of an unfinished call.
  Increment,
};

struct ProfileSum;

class ProfileMerger {
 public:
  ProfileMerger();
  ProfileMerger(ProfileMerger&&) noexcept;
  ProfileMerger& operator=(ProfileMerger&&) noexcept;
  ~ProfileMerger();

  // Fails, and adds nothing, if the units differ from those so far.
  absl::Status add(const Profile& profile, Coverage coverage = Coverage::WholeRun);

  // Once there are twice `count` events, keeps only the `count` that were added last.
  void limit_events(std::size_t count);

  // Drops the live heap of each worker whose increments end over `silence` before the newest.
  void drop_live_heap_of_silent_workers(Nanoseconds silence);

  // The sum so far. More may be added afterwards.
  [[nodiscard]] Profile result() const;

 private:
  std::unique_ptr<ProfileSum> sum_;
};

// `profile` without the table entries that nothing refers to, and with equal keys summed.
Profile compacted(const Profile& profile);

// Fails unless both count in the same unit.
absl::Status check_same_units(const Profile& first, const Profile& second);

// Changes `count_scale` to a multiple of itself. Fails if the counts would then be too large.
absl::Status rescale_counts(Profile& profile, std::int64_t scale);

}  // namespace perilune::profiler
