// Measures what tracing adds to a call, an allocation and a coroutine switch.
//
// Much of that cost is the interpreter's, which takes slower paths when it traces. So the same
// small loops are run in a private state with and without the probes.
#pragma once

#include <optional>

#include "profiler/core/runtime.h"

namespace perilune::introspection {

// Measured once in a process, in a few milliseconds. None if memory is short.
std::optional<profiler::ProbeCost> calibrated_probe_cost();

}  // namespace perilune::introspection
