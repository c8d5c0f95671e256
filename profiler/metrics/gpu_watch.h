// The graphics cards' latest readings. One job takes them each second, for all who watch.
#pragma once

#include <vector>

#include "profiler/metrics/readings.h"

namespace perilune::profiler {

// In a forked child it counts as stopped.
class GpuWatch {
 public:
  GpuWatch() = default;
  GpuWatch(const GpuWatch&) = delete;
  GpuWatch& operator=(const GpuWatch&) = delete;
  ~GpuWatch() { stop(); }

  // Neither waits for the driver. `start` throws `bad_alloc`.
  void start();
  void stop() noexcept;
  // Waits for a moment at most, so that a short run has readings if the driver is quick.
  void await_first_reading() const noexcept;

  [[nodiscard]] std::vector<Reading> latest() const;

 private:
  struct Shared;
  [[nodiscard]] bool is_started() const;

  Shared* shared_ = nullptr;
};

}  // namespace perilune::profiler
