// The event ring as tracks of nested spans, which is what a timeline draws.
//
// A ring may have wrapped, and a profile may end inside calls. An exit without its enter starts at
// the ring's oldest event, and an enter without its exit lasts to the newest.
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
};

struct Track {
  WorkerId worker{};
  TrackKind kind = TrackKind::Calls;
  std::int64_t coroutine = 0;  // Zones and calls have a track for each; 0 is none.
  TaskId task = TaskId::Main;
  std::vector<Span> spans{};  // By start, outer first. They nest strictly.

  [[nodiscard]] bool shows_functions() const { return kind >= TrackKind::Zones; }
};

// No track is empty.
std::vector<Track> timeline_tracks(const Profile& profile);

// These return raw bytes.
std::string track_name(const Profile& profile, const Track& track);
std::string span_name(const Profile& profile, const Track& track, const Span& span);

}  // namespace perilune::profiler
