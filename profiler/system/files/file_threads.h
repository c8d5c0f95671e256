// The threads on which the profiler uses files, and does its other work in the background.
//
// A program may close or reuse any descriptor at any time, as daemons do. So these threads share a
// table of descriptors of their own, and what the profiler or a library opens on one is out of the
// program's reach, as the program's files are out of theirs. They also block every signal, so a
// write that raises SIGPIPE or SIGXFSZ merely fails.
//
// Two of them are enough for any number of states. Another starts whenever all are busy, so a slow
// disk holds up only those who wait for it. They end when nothing is open and no job is left.
#pragma once

#include <functional>
#include <memory>

#include "absl/functional/function_ref.h"
#include "profiler/system/clocks.h"

namespace perilune::profiler {

// Waits for `work`, and passes on its errno and any exception. It runs in place on a file thread,
// and also where the system has no thread to give.
void run_on_file_thread(absl::FunctionRef<void()> work);

// For a program that is all ours, such as perilune-report: `run_on_file_thread` runs in place.
void use_files_in_place();

// Whether the program's descriptors are out of the calling thread's reach.
bool has_own_descriptors();

// While one exists, the table of descriptors that it was made in stays open.
class DescriptorTable {
 public:
  DescriptorTable() = default;
  static DescriptorTable of_this_thread();

  // Runs `work` in that table. False, with errno set, in a forked child, which has no copy of it.
  bool run(absl::FunctionRef<void()> work) const;

 private:
  std::shared_ptr<class FileThreads> threads_;  // Null for the program's table.
};

// Work that runs on a file thread from time to time, and never twice at once. In a forked child it
// counts as stopped.
class BackgroundJob {
 public:
  // Returns when it should next run: a time of `steady_now`, or kNoDeadline to wait for `wake`.
  using Step = std::function<Nanoseconds()>;

  BackgroundJob() = default;
  BackgroundJob(const BackgroundJob&) = delete;
  BackgroundJob& operator=(const BackgroundJob&) = delete;
  ~BackgroundJob() { stop(); }

  // False if the system has no thread or memory to give. `step` must not throw.
  [[nodiscard]] bool start(Nanoseconds first_run, Step step) noexcept;
  // Has it run as soon as can be, once more if it is running now.
  void wake() const noexcept;
  // Waits for a step that is under way.
  void stop() noexcept { end(true); }
  // Doesn't wait. For a step that may be stuck, and that owns all that it uses.
  void abandon() noexcept { end(false); }

  struct State;

 private:
  void end(bool waits) noexcept;

  std::shared_ptr<State> state_;
};

}  // namespace perilune::profiler
