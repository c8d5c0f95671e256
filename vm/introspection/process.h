// What is shared by all the profiled states of a process: its exit, its forks and its signals.
//
// These events have no state to hang from, so this is the one object that lives outside any VM.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "profiler/recorder/recorder.h"
#include "vm/introspection/output_files.h"

namespace perilune::introspection {

class StateProfiler;

class Process {
 public:
  static Process& instance();

  // Returns the state's number in this process, from 1.
  std::uint64_t add(StateProfiler& state);
  void remove(StateProfiler& state);

  // Guards the list of states and their outputs, and is held while those are written.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  // The caller holds the lock for these three.
  // The states that record into one folder share a recorder, with the sizes of the first.
  absl::StatusOr<std::shared_ptr<profiler::Recorder>> recorder_for(const profiler::Config& config);
  void hold_until_exit(std::vector<NameHold> holds);
  // Has profiles written before a fatal signal ends the process, if that has been allowed.
  void guard_against_signals();

  // Only a program may allow this. A library leaves its host's signals alone.
  void allow_signal_handling();

 private:
  Process();

  void write_at_exit();
  void write_before_dying();
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

  std::mutex mutex_;
  std::vector<StateProfiler*> states_;
  std::uint64_t last_number_ = 0;
  std::vector<NameHold> holds_;
  std::vector<std::pair<std::string, std::weak_ptr<profiler::Recorder>>> recorders_;
  bool may_handle_signals_ = false;
};

}  // namespace perilune::introspection
