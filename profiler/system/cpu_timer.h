// Interrupts one thread at intervals of its processor time, and so never while it sleeps.
//
// It takes a signal that the program doesn't handle. SIGURG is the first choice, since it does
// nothing by default: a daemon that resets all its handlers is not killed by the next one.
//
// The handler starts on the thread's signal stack, if it has one, as Go requires. It leaves that at
// once for a stack of its own, and blocks every signal meanwhile.
#pragma once

#include <ctime>
#include <optional>

#include "absl/status/status.h"
#include "profiler/core/ids.h"
#include "profiler/system/machine.h"
#include "profiler/system/pages.h"

namespace perilune::profiler {

class CpuTimerListener {
 public:
  // In the signal handler. It may change errno.
  virtual void on_interrupt(const MachineState& interrupted) = 0;

 protected:
  ~CpuTimerListener() = default;
};

// A thread has at most two, which it starts and destroys itself.
class CpuTimer {
 public:
  explicit CpuTimer(CpuTimerListener& listener) : listener_(listener) {}
  CpuTimer(const CpuTimer&) = delete;
  CpuTimer& operator=(const CpuTimer&) = delete;
  ~CpuTimer();

  // With a period of 0 it waits for `fire_soon`.
  absl::Status start(Nanoseconds period);
  // From any thread, while it is neither started nor stopped: one interruption, and then no more.
  void fire_soon() const;
  // From any thread. A signal that is on its way may still reach the listener.
  void stop();

 private:
  struct Handler;

  CpuTimerListener& listener_;
  Pages stack_;
  std::optional<timer_t> timer_;
  std::int64_t process_ = 0;  // In a forked child, the timer's id may be one of the program's.
};

}  // namespace perilune::profiler
