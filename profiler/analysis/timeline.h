// The event ring as tracks of nested spans, which is what a timeline draws.
//
// A ring may have wrapped, and a profile may end inside calls. An exit has its call's duration, and
// so needs no enter. An enter without its exit lasts to the newest event, and is marked as cut. The
// time before the ring's oldest event has the samples and pauses of the profile's outline.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

// In the order that a worker's tracks are listed.
enum class TrackKind : std::uint8_t {
  Frames,     // subject: the frame's index.
  Collector,  // subject: the phase.
  Tasks,      // subject: the TaskId. One span for each run of a coroutine.
  Zones,      // subject: the FunctionId, as in the kinds below.
  Calls,
  Samples,  // Neighbouring samples are joined as far as their stacks agree.
};

struct Span {
  Nanoseconds start_ns = 0;
  Nanoseconds end_ns = 0;
  std::uint64_t subject = 0;
  std::uint32_t depth = 0;
  bool is_cut = false;  // Its end was not seen.
};

struct Track {
  WorkerId worker{};
  TrackKind kind = TrackKind::Calls;
  std::int64_t coroutine = 0;  // Zones and calls have a track for each; 0 is none.
  TaskId task = TaskId::Main;
  std::vector<Span> spans{};   // By start, outer first. They nest strictly.
  Nanoseconds running_ns = 0;  // Of its coroutine.

  [[nodiscard]] bool shows_functions() const { return kind >= TrackKind::Zones; }
};

// The profile's samples, and for the time before them those of its outline. Oldest first.
std::vector<Event> timeline_samples(const Profile& profile);
// No track is empty.
std::vector<Track> timeline_tracks(const Profile& profile);

// These return raw bytes.
std::string track_name(const Profile& profile, const Track& track);
std::string span_name(const Profile& profile, const Track& track, const Span& span);

}  // namespace perilune::profiler
