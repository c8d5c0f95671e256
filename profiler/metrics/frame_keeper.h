// The work behind Metrics, which documents the public functions.
#pragma once

#include <atomic>
#include <memory>

#include "profiler/engine/engine.h"
#include "profiler/metrics/columns.h"
#include "profiler/metrics/gpu_watch.h"
#include "profiler/metrics/metrics.h"
#include "profiler/system/files/file_threads.h"

namespace perilune::profiler {

class FrameKeeper final : private Companion {
 public:
  explicit FrameKeeper(Engine& profiler);
  FrameKeeper(const FrameKeeper&) = delete;
  FrameKeeper& operator=(const FrameKeeper&) = delete;
  ~FrameKeeper() override;

  void set(std::string_view name, double value) noexcept;
  void set_unit(std::string_view name, std::string_view unit) noexcept;
  void mark_frame() noexcept;
  FrameSummary last_frame();
  void cut_slice() noexcept;
  void close_last_frame() noexcept;
  NewFrames take_new_frames();

 private:
  struct Run;

  void state_changed(StateChange change) noexcept override;
  void profile_began() noexcept override;
  void profile_ended() noexcept override;
  void add_frames_to(Profile& profile) const override;
  void before_fork() override { mutex_.lock(); }
  void after_fork(bool /*in_child*/) override { mutex_.unlock(); }

  void stop_job();
  // Returns when it is next due.
  Nanoseconds pass_second() noexcept;
  // This reads files, so it must not have the lock.
  void read_process(Nanoseconds most_age) noexcept;
  template <typename Work>
  void while_open(Work work) noexcept;
  // These need the lock.
  std::vector<MetricValue> as_values(const std::vector<Reading>& readings);
  void end_frame(const Progress& progress, FlameTree tree, bool is_marked);
  void end_slice();
  FrameSummary::Values zone_values(const Frame& frame);

  Engine& profiler_;
  mutable Mutex mutex_;  // Taken before the profiler's own, never after.
  Columns columns_;
  Columns system_columns_;
  std::unique_ptr<Run> run_;
  std::uint64_t generation_ = 0;
  bool wants_every_reading_ = false;  // The run is about its metrics, however short it is.
  std::atomic<Nanoseconds> next_reading_ = kNoDeadline;
  Nanoseconds next_second_ = 0;  // The job's own.
  GpuWatch gpus_;
  BackgroundJob each_second_;
};

}  // namespace perilune::profiler
