// The heap as a tree that can be drawn like a flame graph.
//
// The tree of dominators has a node for each object. Here those that are alike under one holder
// share a node, as calls of one function do in a flame graph, and so do the links of a list.
#pragma once

#include "profiler/heap/analysis.h"

namespace perilune::profiler {

struct RetainedGroup {
  std::uint32_t parent = 0;  // The first group is the root, and each comes after its parent.
  std::string name{};        // That of the field or variable that holds them, or their class.
  std::int64_t count = 0;
  std::int64_t retained_bytes = 0;
  HeapNode largest = 0;
};

// At most `limit` groups. What is too small for one of its own stays in its holder's.
std::vector<RetainedGroup> retained_tree(const HeapAnalysis& heap, std::size_t limit);

}  // namespace perilune::profiler
