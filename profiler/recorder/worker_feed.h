// Turns what one worker has collected since last time into the parts of a recording.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profiler/metrics/metrics.h"
#include "profiler/recorder/increments.h"

namespace perilune::profiler {

class WorkerFeed {
 public:
  // Frames can be taken only once, so a second feed of one worker has no `metrics`.
  WorkerFeed(const Engine& profiler, Metrics* metrics, std::string name)
      : profiler_(&profiler), metrics_(metrics), name_(std::move(name)) {}

  // From any thread. The last one also has the time that is not charged yet. Otherwise there is
  // none if nothing has run in the worker.
  std::optional<Profile> take(bool is_last);

  [[nodiscard]] const Engine& profiler() const { return *profiler_; }
  [[nodiscard]] Metrics& metrics() const { return *metrics_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  const Engine* profiler_;
  Metrics* metrics_;
  std::string name_;
  Increments increments_;
  std::uint64_t generation_ = 0;
  Nanoseconds taken_until_ = 0;
  std::uint64_t activity_ = 0;
  bool has_live_heap_ = false;
  bool is_behind_ = false;  // Something has run since the profiler last caught up.
  PeekedStack peeked_;      // It holds for as long as there is no activity.
};

// What the recording lacks if a part is not written.
struct Dropped {
  std::uint64_t frames = 0;
  std::uint64_t events = 0;
  Nanoseconds time_ns = 0;

  static Dropped all_of(const Profile& increment);
  Dropped& operator+=(const Dropped& other);
  void count_in(Profile& increment) const;
};

// Keeps the newest events that fit in about `bytes`, and counts the others as dropped.
void drop_events_past(std::uint64_t bytes, Profile& increment);

struct EncodedPart {
  std::string bytes;
  Dropped if_lost;
};

// Shares the frames and events out among as many parts as it takes to keep each within `limit`
// bytes. The other figures can't be divided. `last_number` numbers the parts.
std::vector<EncodedPart> encode_increment(Profile increment, std::uint64_t limit,
                                          std::uint64_t& last_number);

}  // namespace perilune::profiler
