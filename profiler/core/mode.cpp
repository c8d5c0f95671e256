#include "profiler/core/mode.h"

#include <algorithm>
#include <array>
#include "profiler/core/weight_table.h"

namespace perilune::profiler {
namespace {

constexpr std::array<std::string_view, 4> kModeNames = {"metrics", "sample", "count", "trace"};

}  // namespace

std::string_view mode_name(Mode mode) { return kModeNames[index_of(mode)]; }

std::optional<Mode> parse_mode(std::string_view name) {
  const auto* const found = std::ranges::find(kModeNames, name);
  if (found == kModeNames.end()) return std::nullopt;
  return static_cast<Mode>(found - kModeNames.begin());
}

std::string_view weight_name(Weight weight) { return facts_of(weight).name; }

std::optional<Weight> parse_weight(std::string_view name) {
  const auto* const found = std::ranges::find(kAllWeights, name, weight_name);
  return found != kAllWeights.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace perilune::profiler
