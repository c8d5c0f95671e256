// A value that one thread writes and any thread may read. It compiles to plain loads and stores,
// so a probe pays nothing for the snapshots that other threads take.
#pragma once

#include "profiler/core/processor.h"

namespace perilune::profiler {

template <typename T>
class Relaxed {
 public:
  Relaxed(T value = {}) : value_(value) {}
  Relaxed(const Relaxed& other) : value_(other.get()) {}

  Relaxed& operator=(const Relaxed& other) { return *this = other.get(); }
  Relaxed& operator=(T value) {
    __atomic_store(&value_, &value, __ATOMIC_RELAXED);
    return *this;
  }
  void operator+=(T amount) { add_relaxed(value_, amount); }

  [[nodiscard]] T get() const {
    T value;
    __atomic_load(&value_, &value, __ATOMIC_RELAXED);
    return value;
  }
  operator T() const { return get(); }
  // Only for the thread that writes. Unlike an atomic load, this can be an instruction's operand.
  [[nodiscard]] T own() const { return value_; }

 private:
  T value_;
};

}  // namespace perilune::profiler
