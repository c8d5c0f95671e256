// Spares most ticks a reading of the program's CPU clock, which is a fifth of what a tick costs.
//
// A thread that has been on the processor for a while is taken to stay there. Each reading that
// bears this out allows one more guess before the next, and one that doesn't allows none. A guess
// that was off is made up for by the next reading, as both are running totals.
#pragma once

#include <algorithm>
#include <optional>

#include "profiler/engine/store/profile_clock.h"

namespace perilune::profiler {

class CpuGuess {
 public:
  static constexpr int kMostGuessesInARow = 15;
  // However rare ticks are, no guess is off by more than this.
  static constexpr Nanoseconds kLongestGuess = 20'000'000;

  // The CPU time at the running time `wall`, or none if the clock has to be read.
  std::optional<Nanoseconds> at(Nanoseconds wall) {
    if (guesses_left_ == 0 || wall - last_.wall > kLongestGuess) return std::nullopt;
    --guesses_left_;
    return last_.cpu + static_cast<Nanoseconds>(static_cast<double>(wall - last_.wall) * share_);
  }

  void note_reading(Times now) {
    share_ = static_cast<double>(now.cpu - last_.cpu) /
             static_cast<double>(std::max<Nanoseconds>(now.wall - last_.wall, 1));
    share_ = std::min(share_, 1.0);
    streak_ = share_ >= kBusyShare ? std::min(streak_ + 1, kMostGuessesInARow) : 0;
    guesses_left_ = streak_;
    last_ = now;
  }

 private:
  // Interrupts, and the host of a virtual machine, take a few percent from a busy thread.
  static constexpr double kBusyShare = 0.9;

  Times last_;
  double share_ = 0;
  int streak_ = 0;
  int guesses_left_ = 0;
};

}  // namespace perilune::profiler
