// A value that one thread writes and any thread may read. It compiles to plain loads and stores,
// so a probe pays nothing for the snapshots that other threads take.
#pragma once

#include <atomic>

#include "profiler/core/processor.h"

namespace perilune::profiler {

template <typename T>
class Relaxed {
 public:
  Relaxed(T value = {}) : value_(value) {}
  Relaxed(const Relaxed& other) : value_(other.get()) {}

  Relaxed& operator=(const Relaxed& other) { return *this = other.get(); }
  Relaxed& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }
  void operator+=(T amount) { add_relaxed(value_, amount); }

  [[nodiscard]] T get() const { return value_.load(std::memory_order_relaxed); }
  operator T() const { return get(); }

 private:
  std::atomic<T> value_;
};

}  // namespace perilune::profiler
