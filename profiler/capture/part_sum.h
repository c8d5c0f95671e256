// Adds up the parts of one input, within a range of time and in bounded memory.
//
// Frames and events have times of their own, and are cut exactly. The other figures of a recording
// come in increments, each of which is taken or left whole. Where that is too coarse, as in a
// capture that has one part for the whole run, stacks come from the trees of the frames in range.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "profiler/analysis/narrowing/stretches.h"
#include "profiler/capture/capture_reader.h"
#include "profiler/core/hash_table.h"

namespace perilune::profiler {

class PartSum {
 public:
  // Timestamps will count from `start_unix_ns`.
  PartSum(Nanoseconds start_unix_ns, Window window) : start_(start_unix_ns), window_(window) {}

  absl::Status add(CapturePart part);
  // Takes the stacks from the frames, if any of them has a tree.
  void prefer_frames() { prefers_frames_ = true; }
  // Fails if the window has nothing.
  [[nodiscard]] absl::StatusOr<Profile> result() const;

 private:
  bool cut(CapturePart& part);
  void shorten_unfinished_call(Profile& increment, bool is_taken);
  void note_beginning(const Profile& increment);
  void thin_trees(std::vector<Frame>& frames);

  Nanoseconds start_;
  Window window_;
  ProfileMerger merger_;
  bool has_parts_ = false;
  bool has_increments_ = false;
  std::set<Nanoseconds> counted_runs_;  // Those with line counts, by their start.
  bool lacks_idle_lines_ = false;
  bool has_cut_run_ = false;
  bool prefers_frames_ = false;
  Nanoseconds end_ = 0;
  std::optional<Window> covered_;  // By the increments that were taken.
  // By run and worker: how long it had been in a call when the window began.
  HashMap<std::pair<Nanoseconds, std::string>, Nanoseconds> before_window_;
  std::size_t tree_nodes_ = 0;
  std::uint64_t trees_left_out_ = 0;
  Histogram durations_;
};

// The sum of the parts that `next` gives. The start of the input is by default the first part's.
absl::StatusOr<Profile> sum_parts(const std::function<std::optional<CapturePart>()>& next,
                                  const TimeRange& range,
                                  std::optional<Nanoseconds> start_unix_ns = {});

}  // namespace perilune::profiler
