// A runtime that embeds each part of the profiler: it records a zone and a metric, and prints what
// it reads back.

#include <cstdio>
#include <filesystem>

#include "profiler/capture/recording_reader.h"
#include "profiler/core/profiler.h"
#include "profiler/export/output.h"
#include "profiler/metrics/metrics.h"
#include "profiler/native/native_stacks.h"
#include "profiler/recorder/recorder.h"

using namespace perilune::profiler;

struct EmptyRuntime : Runtime {
  void walk_stack(StackWalk&) override {}
};

int main() {
  EmptyRuntime runtime;
  const auto owned = Profiler::create(runtime, {.program = "consumer"});
  Profiler& profiler = *owned;
  Metrics metrics(profiler);
  const NativeStacks native_stacks(profiler, runtime);
  const Config config{.mode = Mode::Trace, .record = "recording"};
  std::filesystem::remove_all(config.record);
  const auto recorder = Recorder::open(config, {});
  if (!recorder.ok() || !profiler.start(config).ok()) return 1;
  (*recorder)->add(profiler, metrics);

  profiler.close_zone(profiler.open_zone(profiler.define_zone("step")));
  metrics.set("loss", 2);
  metrics.mark_frame();
  profiler.stop();
  (*recorder)->remove(profiler);

  const auto recording = RecordingReader::open(config.record);
  if (!recording.ok()) return 1;
  std::fputs(folded_stacks(recording->profile().value(), Weight::Calls, 0).c_str(), stdout);
  FrameCursor frames = recording->frames();
  while (const Frame* frame = frames.next()) {
    for (const auto [column, value] : frame->metrics) {
      std::printf("%s %g\n", frames.part().metrics[column].name.c_str(), value);
    }
  }
}
