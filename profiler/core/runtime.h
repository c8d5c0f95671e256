// What a profiler needs from the runtime that it watches.
#pragma once

#include <cstdint>
#include <optional>

#include "profiler/core/ids.h"

namespace perilune::profiler {

class StackWalk;

// What each of `trace`'s probes adds to the program's time, which is taken out again.
struct ProbeCost {
  Nanoseconds enter = 0;  // Paid by the caller.
  Nanoseconds exit = 0;   // Paid by the callee.
  Nanoseconds allocation = 0;
  Nanoseconds task_switch = 0;
  // The profiler's measure of the processor's speed for these; 0 means as it is now.
  double pace = 0;
  Nanoseconds outermost = 0;  // Paid by the caller as well, unless the call is recursive.
};

struct HeapActivity {
  std::uint64_t allocated_bytes = 0;
  std::uint64_t freed_bytes = 0;
  std::uint64_t cycles = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t bytes_in_use = 0;
};

class Runtime {
 public:
  virtual ~Runtime() = default;

  // Describes the stack, on the program's thread. It is empty while a host runs outside.
  virtual void walk_stack(StackWalk& walk) = 0;

  // From the ticker's thread: call `Profiler::take_sample` before the stack next changes. A runtime
  // that polls `Profiler::sample_pending` has nothing to do.
  virtual void request_sample() {}

  // From any thread: false while a host runs outside. It may be a little out of date.
  [[nodiscard]] virtual bool is_inside() const { return true; }

  // The machine code of the builtin on top of the stack, where its native frames start.
  [[nodiscard]] virtual const void* running_builtin() const { return nullptr; }
  // Any address in the program or library that calls builtins, unless the profiler is part of it.
  [[nodiscard]] virtual const void* interpreter_code() const { return nullptr; }

  // What the heap did since the last call.
  virtual HeapActivity take_heap_activity() { return {}; }

  // A runtime can measure this better than the profiler, which sees only its own half of a probe.
  virtual std::optional<ProbeCost> measure_probe_cost() { return {}; }
};

}  // namespace perilune::profiler
