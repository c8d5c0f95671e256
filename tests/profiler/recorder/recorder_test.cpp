#include "profiler/recorder/recorder.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "profiler/capture/capture_reader.h"
#include "profiler/capture/recording_reader.h"
#include "profiler/capture/segments.h"
#include "tests/profiler/engine/scripted_runtime.h"

namespace perilune::profiler {
namespace {

class RecorderTest : public testing::Test {
 protected:
  void TearDown() override {
    for (const std::string& name : names_in_folder(folder_).value_or(std::vector<std::string>())) {
      unlink((folder_ + "/" + name).c_str());
    }
    rmdir(folder_.c_str());
  }

  void start(Config config) {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    config.record = folder_;
    recorder_ = Recorder::open(config, [](const std::string& text) { FAIL() << text; }).value();
    runtime_.start(config);
    recorder_->add(runtime_.profiler, metrics_);
    runtime_.call("main");
  }

  void run_frames(int count) {
    for (int step = 1; step <= count; ++step) {
      runtime_.run("step", 2 * kMillisecond);
      metrics_.set("step", step);
      metrics_.mark_frame();
    }
  }

  void stop() {
    runtime_.profiler.stop();
    recorder_->remove(runtime_.profiler);
  }

  // The one segment, as it is on disk or inflated.
  std::string segment_bytes(bool inflated) {
    const File file = open_either_form(captures_in_folder(folder_)->at(0));
    if (inflated) return std::string(ByteStream(bytes_of_file(file)).peek(1 << 30));
    std::string bytes(file.size(), '\0');
    EXPECT_EQ(file.read(bytes), std::ssize(bytes));
    return bytes;
  }

  static Profile read_bytes(std::string_view bytes) {
    ByteStream stream(bytes_of_text(bytes));
    return read_capture(stream).value();
  }
  static bool warns(const Profile& profile) {
    return std::ranges::any_of(profile.notes, &Note::warning);
  }

  std::string folder_ = testing::TempDir() + "perilune-recording-XXXXXX";
  ScriptedRuntime runtime_;
  Metrics metrics_{runtime_.profiler};
  std::shared_ptr<Recorder> recorder_;
};

TEST_F(RecorderTest, SegmentsAddUpToTheProfile) {
  start({.max_file_size = 4096});
  run_frames(150);
  ASSERT_TRUE(recorder_->flush().ok());
  run_frames(50);
  stop();
  EXPECT_GT(captures_in_folder(folder_)->size(), 3U);

  const Profile whole = runtime_.profiler.snapshot();
  const RecordingReader reader = RecordingReader::open(folder_).value();
  const Profile sum = reader.profile().value();
  EXPECT_EQ(sum.wall_time_ns, whole.wall_time_ns);
  EXPECT_EQ(sum.event_counts, whole.event_counts);
  EXPECT_EQ(sum.metrics, whole.metrics);
  EXPECT_EQ(sum.frames.durations, whole.frames.durations);
  EXPECT_FALSE(warns(sum));

  std::uint64_t index = 0;
  FrameCursor frames = reader.frames();
  while (const Frame* frame = frames.next()) EXPECT_EQ(frame->index, ++index);
  EXPECT_EQ(index, 200U);
  std::size_t count = 0;
  for (EventCursor events = reader.events(); events.next() != nullptr;) ++count;
  EXPECT_EQ(count, whole.events.size());
}

TEST_F(RecorderTest, BeginsWithItsOldestWorkerWhicheverLeavesFirst) {
  start({});
  run_frames(1);
  ScriptedRuntime later;
  Metrics later_metrics(later.profiler);
  later.start({});
  recorder_->add(later.profiler, later_metrics);
  later.run("step", kMillisecond);
  later.profiler.stop();
  recorder_->remove(later.profiler);
  stop();
  EXPECT_EQ(RecordingReader::open(folder_).value().start_unix_ns(),
            runtime_.profiler.snapshot().start_unix_ns);
}

TEST_F(RecorderTest, AFloodOfEventsDoesNotPushOutItsOwnFigures) {
  start({.mode = Mode::Trace, .max_total_size = 64 << 10});
  for (int call = 0; call < 5000; ++call) runtime_.run("step", 10);
  stop();
  const Profile sum = read_recording(folder_, {}).value();
  const Profile whole = runtime_.profiler.snapshot();
  EXPECT_EQ(sum.event_counts, whole.event_counts);
  EXPECT_EQ(sum.events.size() + sum.dropped_events, whole.events.size());
}

TEST_F(RecorderTest, AnUnfinishedCallIsHeldAndCountsOnce) {
  start({});
  runtime_.call("Read");
  for (int second = 0; second < 3; ++second) {
    runtime_.block(1000 * kMillisecond);
    ASSERT_TRUE(recorder_->flush().ok());
  }
  EXPECT_EQ(read_recording(folder_, {})->wall_time_ns, 3000 * kMillisecond);
  runtime_.block(1000 * kMillisecond);
  runtime_.leave();
  stop();
  EXPECT_EQ(read_recording(folder_, {})->wall_time_ns, 4000 * kMillisecond);
}

TEST_F(RecorderTest, ACutOrAFlippedBitAnywhereDrawsAWarning) {
  start({.mode = Mode::Metrics});
  run_frames(2);
  ASSERT_TRUE(recorder_->flush().ok());
  run_frames(2);
  stop();
  std::string bytes = segment_bytes(true);
  std::uint64_t frames = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const Profile cut = read_bytes(std::string_view(bytes).substr(0, at));
    ASSERT_TRUE(warns(cut)) << at;
    ASSERT_GE(cut.frames.durations.count, frames) << at;
    frames = cut.frames.durations.count;
    bytes[at] ^= 1;
    const Profile flipped = read_bytes(bytes);
    bytes[at] ^= 1;
    ASSERT_TRUE(warns(flipped) && flipped.frames.durations.count >= 2) << at;
  }
  EXPECT_EQ(frames, 4U);
}

TEST_F(RecorderTest, DamageInACompressedSegmentCostsOnlyWhatIsNearIt) {
  start({.mode = Mode::Metrics, .max_events = 0});
  run_frames(8000);
  stop();
  std::string bytes = segment_bytes(false);
  bytes[bytes.size() / 4] ^= 4;
  const Profile profile = read_bytes(bytes);
  EXPECT_TRUE(warns(profile));
  EXPECT_EQ(profile.frames.kept.back().index, 8000U);
}

}  // namespace
}  // namespace perilune::profiler
