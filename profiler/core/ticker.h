// A thread that sleeps and calls back. Unlike a timer signal, it interrupts no system call and
// leaves a host's handlers alone.
//
// Each period is drawn at random around the mean, so that work which repeats at the sampling rate
// is not always caught at the same point.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <thread>

namespace perilune::profiler {

// Starts a thread that takes none of the process's signals. Throws as `std::thread` does.
std::thread start_thread_without_signals(const char* name, std::function<void()> body);

class Ticker {
 public:
  Ticker();
  ~Ticker();

  // A steady one ticks at once, and then at whole periods.
  enum class Rhythm : std::uint8_t { Random, Steady };

  // False if the system has no thread to give.
  [[nodiscard]] bool start(std::uint64_t hz, std::function<void()> tick,
                           Rhythm rhythm = Rhythm::Random);
  // No tick is under way when this returns.
  void stop();
  // For a forked child, in which the thread does not exist.
  void abandon();

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace perilune::profiler
