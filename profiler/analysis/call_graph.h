// Who calls whom: the tree's weights summed by pair of functions, with the counted calls.
#pragma once

#include <cstdint>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct GraphEdge {
  FunctionId caller = FunctionId::None;
  FunctionId callee = FunctionId::None;
  std::uint64_t calls = 0;  // 0 where calls were not counted.
  // Of the callee's outermost calls only, so that its callers' parts add up to its total.
  Weights total{};
};

// Ordered by caller, then callee.
std::vector<GraphEdge> call_graph(const Profile& profile);

}  // namespace perilune::profiler
