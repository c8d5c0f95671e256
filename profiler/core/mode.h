// How much a profile collects, and the quantities that a stack can be weighed by.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "profiler/core/ids.h"

namespace perilune::profiler {

// Each mode adds to the one before it, so modes compare with `<`.
enum class Mode : std::uint8_t { Metrics, Sample, Count, Trace };

// Captures store a stack's weights in this order: add new ones at the end.
enum class Weight : std::uint8_t {
  Time,
  Cpu,
  Calls,
  AllocBytes,
  AllocCount,
  LiveBytes,
  LiveCount,
  PeakBytes,
  Work,
};
inline constexpr std::size_t kWeightCount = index_of(Weight::Work) + 1;

// The names that users write: "count", "alloc_bytes".
std::string_view mode_name(Mode mode);
std::optional<Mode> parse_mode(std::string_view name);
std::string_view weight_name(Weight weight);
std::optional<Weight> parse_weight(std::string_view name);

}  // namespace perilune::profiler
