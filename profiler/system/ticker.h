// The process's one ticker: a thread that sleeps, and calls every listener at each tick. Unlike a
// timer signal, it interrupts no system call and leaves a host's handlers alone.
//
// Each period is drawn at random around the mean, so that work which repeats at the sampling rate
// is not always caught at the same point. Listeners of one rate share their ticks.
//
// A listener whose program is blocked or idle steps out, and costs nothing until it steps back in.
// It is then told of the ticks that it missed. When all have stepped out, the thread sleeps for
// good, and the ticks that it would have made are drawn afterwards.
#pragma once

#include <boost/intrusive/list_hook.hpp>
#include <cstdint>

#include "profiler/core/ids.h"

namespace perilune::profiler {

class TickListener {
 public:
  // On the ticker's thread, where it must not wait for anything. False steps out.
  virtual bool on_tick() = 0;

 protected:
  ~TickListener() = default;
};

// One listener's hold on the ticker. In a forked child it counts as stopped.
class Ticks : public boost::intrusive::list_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::normal_link>> {
 public:
  explicit Ticks(TickListener& listener) : listener_(listener) {}
  Ticks(const Ticks&) = delete;
  Ticks& operator=(const Ticks&) = delete;
  ~Ticks() { stop(); }

  // False if the system has no thread or memory to give.
  [[nodiscard]] bool start(std::uint64_t hz) noexcept;
  // No tick is under way when this returns.
  void stop() noexcept;

  struct Missed {
    std::uint64_t ticks = 0;
    Nanoseconds since_last = 0;  // How long ago the last of them was.
  };
  // Does nothing unless the listener has stepped out.
  Missed step_in() noexcept;

 private:
  class Ticker;
  struct Schedule;

  TickListener& listener_;
  Ticker* ticker_ = nullptr;
  Schedule* schedule_ = nullptr;
  bool is_in_ = false;
  std::uint64_t ticks_when_out_ = 0;
};

}  // namespace perilune::profiler
