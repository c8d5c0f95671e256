// A flight recorder: it writes what any number of workers collect into a folder.
//
// A thread of the profiler's asks each worker for its increment twice a second, so a worker does
// nothing for it and never waits for the disk. While the disk stalls, counts and times stay in the
// worker and lose nothing; frames and events are bounded there, and those that are evicted are
// counted as dropped.
//
// Any thread may call it. In a forked child it may only be destroyed.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "profiler/metrics/metrics.h"

namespace perilune::profiler {

class Recorder {
 public:
  // Called once at most, from any thread, when data first can't be written.
  using Warn = std::function<void(const std::string&)>;

  // Takes `record` and the two sizes from `config`, and makes the folder if need be. Fails if it
  // can't be written to, unless that is for lack of space.
  static absl::StatusOr<std::shared_ptr<Recorder>> open(const Config& config, Warn warn);

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  // Every worker must have been removed.
  ~Recorder();

  // For a profiler that has started. A name that is taken gets a number.
  void add(const Profiler& profiler, Metrics& metrics);
  // Takes the rest of its data, and waits a few seconds at most for that to be written. The last
  // worker to leave seals the segment.
  void remove(const Profiler& profiler);

  // What all workers have collected is on the disk when this returns, or it says why not.
  absl::Status flush();

 private:
  friend class Process;
  class Writer;

  // Has a round written now, and waits for that long at most. It allocates nothing.
  void hurry(Nanoseconds limit);

  explicit Recorder(std::shared_ptr<Writer> writer);

  // Its job shares it, and is left behind if the disk never answers.
  std::shared_ptr<Writer> writer_;
};

}  // namespace perilune::profiler
