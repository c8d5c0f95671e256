#include "profiler/engine/cpu_guess.h"

#include <gtest/gtest.h>

#include "tests/profiler/engine/test_clock.h"

namespace perilune::profiler {
namespace {

// A thread that gets a share of the processor, with a tick every `period`.
struct TickedThread {
  // Returns how many of the ticks read the clock.
  int run(int ticks, double share) {
    int readings = 0;
    for (; ticks > 0; --ticks) {
      now.wall += period;
      now.cpu += static_cast<Nanoseconds>(share * static_cast<double>(period));
      const std::optional<Nanoseconds> guessed = guess.at(now.wall);
      worst_error = std::max(worst_error, std::abs(guessed.value_or(now.cpu) - now.cpu));
      if (guessed) continue;
      guess.note_reading(now);
      ++readings;
    }
    return readings;
  }

  Nanoseconds period = kMillisecond;
  CpuGuess guess{};
  Times now{};
  Nanoseconds worst_error = 0;
};

TEST(CpuGuess, SparesABusyThreadMostReadings) {
  TickedThread thread;
  thread.run(200, 0.95);
  EXPECT_EQ(thread.run(1600, 0.95), 100);
  EXPECT_LE(thread.worst_error, 1);
}

TEST(CpuGuess, NeverGuessesForAThreadThatWaitsOften) {
  TickedThread thread;
  EXPECT_EQ(thread.run(100, 0.8), 100);
}

TEST(CpuGuess, NeverGuessesWhenTicksAreRare) {
  TickedThread thread{.period = 100 * kMillisecond};
  EXPECT_EQ(thread.run(100, 1), 100);
}

TEST(CpuGuess, StopsSoonAfterABusyThreadBeginsToWait) {
  TickedThread thread;
  thread.run(200, 1);
  thread.run(2 * (CpuGuess::kMostGuessesInARow + 1), 0.5);
  EXPECT_LE(thread.worst_error, CpuGuess::kMostGuessesInARow * kMillisecond / 2);
  EXPECT_EQ(thread.run(100, 0.5), 100);
}

}  // namespace
}  // namespace perilune::profiler
