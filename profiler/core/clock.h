// A source of time to use in place of the system's, so that attribution can be tested exactly.
#pragma once

#include "profiler/core/ids.h"

namespace perilune::profiler {

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual Nanoseconds wall_ns() const = 0;
  // The processor time of the thread that runs the program.
  [[nodiscard]] virtual Nanoseconds cpu_ns() const = 0;
};

}  // namespace perilune::profiler
