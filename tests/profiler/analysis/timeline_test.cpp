#include "profiler/analysis/timeline.h"

#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

std::string timeline_of(const Profile& profile) {
  std::string text;
  for (const Track& track : timeline_tracks(profile)) {
    text += track_name(profile, track) + ":";
    for (const Span& span : track.spans) {
      text += " " + std::string(span.depth, '>') + span_name(profile, track, span) + " " +
              std::to_string(span.start_ns) + "-" + std::to_string(span.end_ns);
    }
    text += "\n";
  }
  return text;
}

TEST(Timeline, JoinsSamplesWhileTheirStacksAgree) {
  Profile profile = profile_of("a;b 1\na;c 1");
  for (const auto& [time, node] : {std::pair(10, 2U), {20, 2U}, {30, 3U}, {90, 3U}}) {
    profile.events.push_back(
        {.timestamp_ns = time, .value = 10, .stack = NodeId{node}, .kind = EventKind::Sample});
  }
  EXPECT_EQ(timeline_of(profile), "Samples: a 0-30 >b 0-20 >c 20-30 a 80-90 >c 80-90\n");
}

TEST(Timeline, SamplesThatCameLateDoNotBreakACall) {
  Profile profile = profile_of("a 1");
  // The ticks are 10 apart, but for a pause from 50 to 100.
  for (const Nanoseconds time : {10, 28, 37, 49, 50, 110, 129, 130}) {
    profile.events.push_back(
        {.timestamp_ns = time, .value = 10, .stack = NodeId{1}, .kind = EventKind::Sample});
  }
  EXPECT_EQ(timeline_of(profile), "Samples: a 0-50 a 100-130\n");
}

TEST(Timeline, APauseOfTheCollectorDoesNotBreakTheSamplesAroundIt) {
  Profile profile = profile_of("a 1");
  profile.events = {
      {.timestamp_ns = 10, .value = 10, .stack = NodeId{1}, .kind = EventKind::Sample},
      {.timestamp_ns = 15, .value = 50, .kind = EventKind::GcPause},
      {.timestamp_ns = 70, .value = 10, .stack = NodeId{1}, .kind = EventKind::Sample}};
  EXPECT_EQ(timeline_of(profile), "GC pauses: GC 15-65\nSamples: a 0-70\n");
}

TEST(Timeline, NestsCallsFromAWrappedRingByCoroutine) {
  Profile profile = profile_of("a;b;c 1");
  profile.tasks.push_back({.name = "pump"});
  const auto add = [&](Nanoseconds time, EventKind kind, const char* name, std::int64_t value = 0) {
    profile.events.push_back({.timestamp_ns = time,
                              .value = value,
                              .function = id_of(profile, name),
                              .task = TaskId{1},
                              .kind = kind});
  };
  add(100, EventKind::FunctionEnter, "b");
  add(110, EventKind::TaskSwitch, "b", 7);
  add(111, EventKind::FunctionEnter, "c");
  add(120, EventKind::TaskSwitch, "b", 0);
  add(130, EventKind::FunctionExit, "b", 30);
  add(140, EventKind::FunctionExit, "a", 135);
  EXPECT_EQ(timeline_of(profile),
            "Coroutines: pump 110-120\nCalls: a 5-140 >b 100-130\nCalls in pump #7: c 111-140\n");
  const std::vector<Track> tracks = timeline_tracks(profile);
  EXPECT_FALSE(tracks[1].spans[0].is_cut);
  EXPECT_TRUE(tracks[2].spans[0].is_cut);
  EXPECT_EQ(tracks[2].running_ns, 10);
}

}  // namespace
}  // namespace perilune::profiler
