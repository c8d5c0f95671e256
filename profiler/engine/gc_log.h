// The collector's pauses and totals, in bounded memory. The store's lock guards it.
#pragma once

#include "profiler/core/profile.h"
#include "profiler/core/runtime.h"

namespace perilune::profiler {

class GcLog {
 public:
  // Throws `bad_alloc`.
  void add(const GcPause& pause);
  void add(const HeapActivity& activity, Nanoseconds now);

  [[nodiscard]] GcFigures figures() const;
  [[nodiscard]] std::vector<std::uint64_t> heap_floors() const;
  [[nodiscard]] Nanoseconds total_ns() const { return figures_.pauses.total_ns; }
  [[nodiscard]] std::uint64_t allocated_bytes() const { return allocated_bytes_; }
  // The most since the reading began.
  [[nodiscard]] std::uint64_t heap_bytes() const { return most_heap_bytes_; }
  void begin_reading() { most_heap_bytes_ = heap_bytes_; }

 private:
  GcFigures figures_;
  std::size_t oldest_recent_ = 0;  // `figures_.recent` is a ring.
  std::uint64_t allocated_bytes_ = 0;
  std::uint64_t heap_bytes_ = 0, most_heap_bytes_ = 0;
  // The heap's least size in each period, or 0. The period doubles whenever they are used up.
  std::array<std::uint64_t, 16> floors_{};
  Nanoseconds floor_period_ = 1'000'000;
};

}  // namespace perilune::profiler
