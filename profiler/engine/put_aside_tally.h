// Adds up the time for which the program could have run, but other work had the processors.
//
// That is time off the processor during which the thread waited for nothing. A stretch that has
// both kinds counts as waiting.
#pragma once

#include "profiler/engine/store/profile_clock.h"

namespace perilune::profiler {

class PutAsideTally {
 public:
  // On the program's thread, with the running time that its samples have been charged so far.
  void note_sample(Times charged, const ProfileClock& clock) {
    if (charged.wall - charged.cpu - judged_ < kShortestStretch) return;
    const Times now = clock.running();
    const Nanoseconds stretch = now.wall - now.cpu - judged_;
    if (stretch <= 0) return;
    judged_ += stretch;
    if (!clock.thread_has_blocked(waits_mark_)) total_ += stretch;
  }
  [[nodiscard]] Nanoseconds total() const { return total_; }

 private:
  // Judging one takes two system calls.
  static constexpr Nanoseconds kShortestStretch = 2'000'000;

  Nanoseconds judged_ = 0;  // Time off the processor, of either kind.
  Nanoseconds total_ = 0;
  long waits_mark_ = -1;
};

}  // namespace perilune::profiler
