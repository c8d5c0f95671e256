#include "profiler/core/mode.h"

#include <algorithm>
#include <array>
#include <span>

namespace perilune::profiler {
namespace {

constexpr std::array<std::string_view, 4> kModeNames = {"metrics", "sample", "count", "trace"};
constexpr std::array<std::string_view, kWeightCount> kWeightNames = {
    "time", "cpu", "calls", "alloc_bytes", "alloc_count", "live_bytes", "live_count"};

template <typename Enum>
std::optional<Enum> find_named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view mode_name(Mode mode) { return kModeNames[index_of(mode)]; }

std::optional<Mode> parse_mode(std::string_view name) { return find_named<Mode>(kModeNames, name); }

std::string_view weight_name(Weight weight) { return kWeightNames[index_of(weight)]; }

std::optional<Weight> parse_weight(std::string_view name) {
  return find_named<Weight>(kWeightNames, name);
}

}  // namespace perilune::profiler
