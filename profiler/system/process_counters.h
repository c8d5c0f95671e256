// What the system has counted for this process.
#pragma once

#include <cstdint>
#include <optional>

#include "profiler/core/ids.h"

namespace perilune::profiler {

struct ProcessCounters {
  // The bytes that the program has passed through read and write calls, without the profiler's own.
  // Only the difference between two of these means anything.
  struct Transfers {
    std::int64_t read = 0;
    std::int64_t written = 0;
  };

  Nanoseconds wall_ns = 0;
  Nanoseconds cpu_ns = 0;
  // These two need /proc. There are no transfers while a write of the profiler's is stalled.
  std::optional<std::int64_t> resident_bytes{};
  std::optional<Transfers> transfers{};
};

// Reads them, which takes about 50 µs, unless any thread has within `most_age`.
ProcessCounters process_counters(Nanoseconds most_age);

}  // namespace perilune::profiler
