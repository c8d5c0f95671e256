// Notes that one layer writes and another recognises.
#pragma once

#include <string_view>

namespace perilune::profiler {

// Advice may follow it.
inline constexpr std::string_view kTooShortToSample = "the run was too short to sample";

}  // namespace perilune::profiler
