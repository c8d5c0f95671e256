// The part of an input that a reader asks for.
#pragma once

#include <optional>

#include "profiler/core/ids.h"

namespace perilune::profiler {

struct TimeBound {
  Nanoseconds time = 0;
  bool is_absolute = false;  // Since the Unix epoch; otherwise since the start of the input.
};

struct TimeRange {
  std::optional<TimeBound> from{};
  std::optional<TimeBound> to{};

  [[nodiscard]] bool is_set() const { return from || to; }
};

}  // namespace perilune::profiler
