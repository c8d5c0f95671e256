// Works out the small stack programs that unwind tables use where a register and an offset won't
// do: in a linker's stubs, in signal frames, and in functions that realign the stack.
#pragma once

#include <cstdint>
#include <optional>

#include "profiler/system/machine.h"
#include "profiler/system/processes/memory_reader.h"

namespace perilune::profiler {

// `place` is that of the expression's length, and its stack starts with `first`. There is no result
// for an operation that unwind tables are not known to use. Safe in a signal handler.
std::optional<std::uintptr_t> evaluate_expression(MemoryReader& memory, std::uintptr_t place,
                                                  const MachineState& state, std::uintptr_t first);

}  // namespace perilune::profiler
