// A worker's metrics and frames. Make one beside a Profiler, and its snapshots have them.
//
// A frame runs from one mark to the next, and the first from the start of the profile. Until that
// first mark, another thread cuts the run into one-second slices; the mark replaces them. The
// program's thread never waits for a graphics card's driver either.
//
// It is called from the thread that runs the program, except where a function says otherwise.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profiler/core/companion.h"
#include "profiler/core/profiler.h"

namespace perilune::profiler {

class FrameKeeper;

struct FrameSummary {
  using Values = std::vector<std::pair<std::string, double>>;  // Ordered by name.

  std::uint64_t index = 0;  // From 1; 0 until a frame has ended.
  Nanoseconds duration_ns = 0;
  Nanoseconds gc_ns = 0;
  std::uint64_t alloc_bytes = 0;
  Values zones{};  // In nanoseconds.
  Values metrics{};
};

// The frames that a recorder has not had yet, with the columns that their values index.
struct NewFrames {
  std::vector<Frame> frames{};
  std::vector<Metric> metrics{};
  std::vector<Metric> system_metrics{};
  std::uint64_t dropped = 0;
  std::uint64_t generation = 0;  // As in a Snapshot.
};

class Metrics final {
 public:
  // Make it before the profiler starts.
  explicit Metrics(Profiler& profiler);
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  // From any thread. The last value in a frame wins. A unit lasts across frames and profiles.
  void set(std::string_view name, double value) noexcept;
  void set_unit(std::string_view name, std::string_view unit) noexcept;

  void mark_frame() noexcept;
  FrameSummary last_frame();

  // From any thread: ends the open slice, unless the program marks frames. Under an injected clock
  // nothing else does.
  void cut_slice() noexcept;
  // From any thread: no more frames will end, so keep what the open one has.
  void close_last_frame() noexcept;
  // From any thread.
  NewFrames take_new_frames();

 private:
  std::unique_ptr<FrameKeeper> keeper_;
};

}  // namespace perilune::profiler
