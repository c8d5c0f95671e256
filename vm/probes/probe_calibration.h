// Measures what tracing adds to each kind of call, an allocation and a coroutine switch.
//
// Much of that cost is the interpreter's, which gives up its shortcuts when it traces. So the same
// small loops are run in a private state with and without the probes.
#pragma once

#include <array>
#include <optional>

#include "profiler/core/runtime.h"
#include "runtime/vm.h"

namespace perilune::probes {

// A Callback is a native function that native code calls. Control is `pcall` and its like.
enum class CallKind : std::uint8_t { Lua, Tail, Native, Intrinsic, Iterator, Callback, Control };

// For a native function that Lua code calls.
CallKind call_kind_of(Vm& vm, NativeFunction function);

struct CallCost {
  profiler::Nanoseconds before = 0;  // Paid by the caller.
  profiler::Nanoseconds inside = 0;
};

// By kind: what a call costs more than one of a Lua function does.
using ExtraCosts = std::array<CallCost, static_cast<std::size_t>(CallKind::Control) + 1>;

struct TraceCosts {
  profiler::ProbeCost usual{};
  ExtraCosts extra{};
};

// Measured once in a process, in about 10 ms. None if memory is short.
std::optional<TraceCosts> calibrated_costs();

}  // namespace perilune::probes
