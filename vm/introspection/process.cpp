#include "vm/introspection/process.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "vm/introspection/fatal_signals.h"
#include "vm/introspection/state_profiler.h"

namespace perilune::introspection {

Process& Process::instance() {
  // Never destroyed, since other threads may still close states while the process exits.
  static Process& process = *new Process;
  return process;
}

Process::Process() {
  std::atexit([] { instance().write_at_exit(); });
  pthread_atfork([] { instance().before_fork(); }, [] { instance().after_fork_in_parent(); },
                 [] { instance().after_fork_in_child(); });
}

std::uint64_t Process::add(StateProfiler& state) {
  const auto held = lock();
  states_.push_back(&state);
  return ++last_number_;
}

void Process::remove(StateProfiler& state) {
  const auto held = lock();
  std::erase(states_, &state);
}

absl::StatusOr<std::shared_ptr<profiler::Recorder>> Process::recorder_for(
    const profiler::Config& config) {
  std::erase_if(recorders_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [folder, known] : recorders_) {
    if (auto recorder = known.lock(); recorder && folder == config.record) return recorder;
  }
  auto recorder = profiler::Recorder::open(config, [](const std::string& text) {
    // Not through stderr's lock, which the program may hold while it is blocked.
    const std::string line = "perilune: warning: " + text + "\n";
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
  });
  if (recorder.ok()) recorders_.emplace_back(config.record, *recorder);
  return recorder;
}

void Process::hold_until_exit(std::vector<NameHold> holds) {
  for (NameHold& hold : holds) holds_.push_back(std::move(hold));
}

void Process::allow_signal_handling() {
  const auto held = lock();
  may_handle_signals_ = true;
}

void Process::guard_against_signals() {
  if (may_handle_signals_) catch_fatal_signals([] { instance().write_before_dying(); });
}

void Process::write_at_exit() {
  // A state that another thread may be running can only be observed.
  std::vector<StateProfiler*> own;
  {
    const auto held = lock();
    for (StateProfiler* state : states_) {
      if (state->last_ran_on_this_thread()) {
        own.push_back(state);
      } else {
        state->write_from_outside();
      }
    }
  }
  for (StateProfiler* state : own) {
    state->begin_closing();
    state->finish();
  }
}

// The lock is kept, so that the program can't exit with another status before the signal lands.
void Process::write_before_dying() {
  mutex_.lock();
  for (StateProfiler* state : states_) state->write_from_outside();
}

void Process::before_fork() {
  mutex_.lock();
  for (StateProfiler* state : states_) state->profiler().before_fork();
}

void Process::after_fork_in_parent() {
  for (StateProfiler* state : states_) state->profiler().after_fork_in_parent();
  mutex_.unlock();
}

void Process::after_fork_in_child() {
  recorders_.clear();
  for (StateProfiler* state : states_) state->after_fork_in_child();
  mutex_.unlock();
}

}  // namespace perilune::introspection
