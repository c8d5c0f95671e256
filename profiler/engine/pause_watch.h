// Finds how much of a pause of the collector was spent off the processor, as on a busy machine.
//
// Reading the CPU clock is a system call, and most pauses are shorter than a few of those. So a
// pause starts from a recent reading, and only a long one ends with another. The result can be too
// small by that reading's age, and is never too large.
#pragma once

#include <algorithm>
#include <optional>

#include "profiler/engine/store/store.h"

namespace perilune::profiler {

// Only for the program's thread, without the store's lock.
class PauseWatch {
 public:
  void begin(Store& store, Nanoseconds now) {
    if (cpu_ && now - read_at_ < kPrecision) return;
    cpu_ = read_cpu(store);
    read_at_ = now;
  }

  [[nodiscard]] Nanoseconds off_processor(Store& store, Nanoseconds duration) const {
    if (duration <= kPrecision || !cpu_) return 0;
    const std::optional<Nanoseconds> cpu = read_cpu(store);
    return cpu ? std::clamp<Nanoseconds>(duration - (*cpu - *cpu_), 0, duration) : 0;
  }

 private:
  static constexpr Nanoseconds kPrecision = 2'000'000;

  static std::optional<Nanoseconds> read_cpu(Store& store) {
    if (store.clock.is_of_another_thread()) return std::nullopt;
    const std::lock_guard lock(store.mutex);
    return store.clock.running().cpu;
  }

  std::optional<Nanoseconds> cpu_;
  Nanoseconds read_at_ = 0;
};

}  // namespace perilune::profiler
