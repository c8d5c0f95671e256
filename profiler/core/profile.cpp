#include "profiler/core/profile.h"

#include <algorithm>
#include "profiler/core/weight_table.h"

namespace perilune::profiler {

std::string Function::label() const {
  if (kind == FunctionKind::Builtin) return name + " [C]";
  if (kind == FunctionKind::Script) return name + " (" + source + ":" + std::to_string(line) + ")";
  return name;
}

std::vector<Function> reserved_functions() {
  return {{.name = "(unknown)"},   {.name = "(root)"},
          {.name = "(truncated)"}, {.name = "(garbage collector)"},
          {.name = "(compiler)"},  {.name = "(unfinished call)"},
          {.name = "(other)"}};
}

std::vector<std::int64_t> FlameTree::totals(Weight weight) const {
  std::vector<std::int64_t> result(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    result[i] += nodes[i].self[weight];
    if (i > 0) result[index_of(nodes[i].parent)] += result[i];
  }
  return result;
}

std::vector<FunctionId> FlameTree::stack(NodeId node) const {
  std::vector<FunctionId> result;
  for (; node != NodeId::Root; node = (*this)[node].parent) {
    result.push_back((*this)[node].function);
  }
  std::reverse(result.begin(), result.end());
  return result;
}

Figures Figures::of(Mode mode, bool track_allocations, bool live_heap, bool line_counts) {
  Figures figures;
  figures[Figure::Gc] = Accuracy::Exact;
  if (line_counts) figures[Figure::Work] = Accuracy::Exact;
  if (mode == Mode::Metrics) return figures;
  if (line_counts) figures[Figure::WorkByStack] = Accuracy::Estimated;

  const bool counts = mode >= Mode::Count;
  const bool traces = mode == Mode::Trace;
  figures[Figure::Time] = traces ? Accuracy::Exact : Accuracy::Sampled;
  figures[Figure::CpuTime] = figures[Figure::LineTime] = Accuracy::Sampled;
  figures[Figure::Zones] = counts ? Accuracy::Exact : Accuracy::Sampled;
  if (counts) figures[Figure::Calls] = figures[Figure::Tasks] = Accuracy::Exact;
  if (traces) figures[Figure::CallsByStack] = Accuracy::Exact;
  if (!track_allocations) return figures;

  figures[Figure::Allocations] = counts ? Accuracy::Exact : Accuracy::Estimated;
  figures[Figure::AllocationsByStack] = traces ? Accuracy::Exact : Accuracy::Estimated;
  if (live_heap) {
    figures[Figure::LiveHeap] = figures[Figure::Peak] = figures[Figure::Allocations];
    figures[Figure::LiveHeapByStack] = figures[Figure::PeakByStack] =
        figures[Figure::AllocationsByStack];
  }
  return figures;
}

Accuracy Figures::of_stacks(Weight weight) const { return (*this)[facts_of(weight).by_stack]; }

}  // namespace perilune::profiler
