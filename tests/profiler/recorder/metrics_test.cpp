#include "profiler/metrics/metrics.h"

#include <gmock/gmock.h>

#include "profiler/metrics/frame_log.h"
#include "profiler/metrics/readings.h"
#include "tests/profiler/engine/scripted_runtime.h"

namespace perilune::profiler {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

Nanoseconds own_time(const Profile& profile, const FlameTree& tree, std::string_view name) {
  Nanoseconds time = 0;
  for (const TreeNode& node : tree.nodes) {
    if (profile.function(node.function).name == name) time += node.self[Weight::Time];
  }
  return time;
}

class MetricsTest : public testing::TestWithParam<Mode> {
 protected:
  void SetUp() override {
    runtime_.start({.mode = GetParam()});
    runtime_.call("main");
  }

  ScriptedRuntime runtime_;
  Metrics metrics_{runtime_.profiler};
};

TEST_P(MetricsTest, EachFrameHasItsOwnTreeAndZones) {
  runtime_.run("draw", 10 * kMillisecond);
  metrics_.mark_frame();
  const ZoneToken zone = runtime_.open_zone("physics");
  runtime_.run("solve", 30 * kMillisecond);
  runtime_.profiler.close_zone(zone);
  runtime_.collect(5 * kMillisecond);
  metrics_.mark_frame();

  const Profile profile = runtime_.profiler.snapshot();
  ASSERT_EQ(profile.frames.kept.size(), 2U);
  const Frame& slow = profile.frames.kept[1];
  EXPECT_EQ(slow.duration_ns, 35 * kMillisecond);
  EXPECT_EQ(slow.gc_ns, 5 * kMillisecond);
  EXPECT_EQ(own_time(profile, slow.tree, "solve"), 30 * kMillisecond);
  EXPECT_EQ(own_time(profile, slow.tree, "draw"), 0);
  EXPECT_EQ(profile.frames.slowest.front().index, 2U);
  EXPECT_THAT(metrics_.last_frame().zones, ElementsAre(Pair("physics", 30e6)));
}

TEST_P(MetricsTest, SlicesShareALongCallAndTheFirstMarkReplacesThem) {
  metrics_.set("loaded", 1);
  runtime_.call("Read");
  runtime_.block(100 * kMillisecond);
  metrics_.cut_slice();
  runtime_.block(40 * kMillisecond);
  runtime_.leave();
  metrics_.cut_slice();
  Profile profile = runtime_.profiler.snapshot();
  ASSERT_EQ(profile.frames.kept.size(), 2U);
  EXPECT_EQ(own_time(profile, profile.frames.kept[0].tree, "(unfinished call)"),
            100 * kMillisecond);
  EXPECT_EQ(own_time(profile, profile.frames.kept[1].tree, "Read"), 40 * kMillisecond);

  metrics_.mark_frame();
  profile = runtime_.profiler.snapshot();
  ASSERT_EQ(profile.frames.kept.size(), 1U);
  EXPECT_EQ(profile.frames.kept[0].duration_ns, 140 * kMillisecond);
  EXPECT_THAT(metrics_.last_frame().metrics, ElementsAre(Pair("loaded", 1)));
}

INSTANTIATE_TEST_SUITE_P(Modes, MetricsTest, testing::Values(Mode::Sample, Mode::Trace));

TEST(FrameLogTest, KeepsTheSlowestAndCountsWhatARecorderMissed) {
  FrameLog log;
  constexpr std::uint64_t kFrames = 100;
  for (std::uint64_t index = 1; index <= kFrames; ++index) {
    Frame frame{.index = index, .duration_ns = index == 3 ? 900 : 10};
    frame.tree.nodes.reserve(FrameLog::kMostBytes / sizeof(TreeNode) / 20);
    log.add(std::move(frame), true);
  }
  const FrameFigures figures = log.figures();
  EXPECT_EQ(figures.durations.count, kFrames);
  EXPECT_LT(figures.kept.size(), 32U);
  EXPECT_NE(std::ranges::find(figures.kept, 3U, &Frame::index), figures.kept.end());
  std::vector<Frame> taken;
  const std::uint64_t dropped = log.take_new(taken);
  EXPECT_EQ(dropped + taken.size(), kFrames);
  EXPECT_GT(dropped, 0U);
}

TEST(GpuReadingsTest, HasWhatEachCardSupportsAndNothingWithoutTheLibrary) {
  std::vector<std::pair<std::string, double>> found;
  for (const Reading& each : GpuReadings(FAKE_NVML).read())
    found.emplace_back(each.name, each.value);
  EXPECT_THAT(found, ElementsAre(Pair("gpu0_percent", 41), Pair("gpu0_memory_bytes", 0x1p33),
                                 Pair("gpu0_power_watts", 250.5), Pair("gpu1_percent", 42),
                                 Pair("gpu1_memory_bytes", 0x1p34)));
  EXPECT_THAT(GpuReadings("libabsent.so.1").read(), IsEmpty());
}

TEST(ProcessReadings, LeaveAGapWhileTransfersCannotBeRead) {
  ProcessReadings process({.transfers = {{100, 200}}});
  const std::vector<Reading> known = process.readings_at({.transfers = {{130, 250}}});
  ASSERT_EQ(known.size(), 2);
  EXPECT_EQ(known[1].value, 50);
  EXPECT_THAT(process.readings_at({}), IsEmpty());
}

}  // namespace
}  // namespace perilune::profiler
