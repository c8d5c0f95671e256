// Percentiles of durations in bounded memory.
//
// Each power of two is cut into 32 buckets, so a percentile is within 2% of the true value. The
// buckets are the same in every histogram, which makes merging an addition.
#pragma once

#include <cstdint>
#include <vector>

#include "profiler/core/ids.h"

namespace perilune::profiler {

struct Histogram {
  std::uint64_t count = 0;
  Nanoseconds total_ns = 0;
  Nanoseconds min_ns = 0;
  Nanoseconds max_ns = 0;
  std::vector<std::uint64_t> buckets;  // Ends at the last one in use; under 2,000 entries.

  void add(Nanoseconds duration);
  void merge(const Histogram& other);
  // After counts have been taken away: brings the rest in line with what is left.
  void trim();

  // These are 0 for an empty histogram. `fraction` is from 0 to 1.
  [[nodiscard]] Nanoseconds mean_ns() const;
  [[nodiscard]] Nanoseconds percentile_ns(double fraction) const;

  friend bool operator==(const Histogram&, const Histogram&) = default;
};

}  // namespace perilune::profiler
