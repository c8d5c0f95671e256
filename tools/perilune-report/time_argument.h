// The value of --from and --to.
#pragma once

#include <optional>
#include <string>

#include "profiler/analysis/time_range.h"

namespace perilune::profiler {

// Seconds from the start of the input, or an ISO 8601 time. One without a zone is local.
std::optional<TimeBound> parse_time_bound(const std::string& text);

}  // namespace perilune::profiler
