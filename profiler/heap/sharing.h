// Groups the objects that several holders share by who those holders are.
#pragma once

#include "profiler/heap/holders.h"

namespace perilune::profiler {

// Looks among the `children` of `parent` that are lighter than `least`, and gives the groups that
// are not.
std::vector<Holding> shared_holdings(const HeapGraph& graph, const Dominators& dominators,
                                     HeapNode parent, std::span<const HeapNode> children,
                                     std::span<const std::int64_t> weights, std::int64_t least);

}  // namespace perilune::profiler
