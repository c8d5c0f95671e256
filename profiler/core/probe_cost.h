// Measuring what `trace`'s probes cost, so that it can be taken out of the times.
#pragma once

#include "profiler/core/runtime.h"

namespace perilune::profiler {

// The cost of the profiler's own half of each probe. It is measured once in a process.
ProbeCost own_probe_cost();

}  // namespace perilune::profiler
