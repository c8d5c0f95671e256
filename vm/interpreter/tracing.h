// Tells the profiler of calls and returns at level Trace: inline where that is simple, and
// otherwise through the probes. `thread.frame` is the function's own frame throughout.
#pragma once

#include "profiler/engine/quick_probes.h"
#include "runtime/vm.h"

namespace perilune {

// These two call nothing. If they return false, the probes must be told.
[[gnu::always_inline]] inline bool trace_entry_quickly(const Vm& vm, const Thread& thread,
                                                       const Prototype& prototype) {
  return vm.trace.store != nullptr &&
         profiler::enter_quickly<&profiler::ProfileClock::now_by_cycles>(
             *vm.trace.store, static_cast<profiler::FunctionId>(prototype.probe_id),
             thread.depth() + vm.trace.position_offset);
}

[[gnu::always_inline]] inline bool trace_exit_quickly(const Vm& vm, const Thread& thread) {
  return vm.trace.store != nullptr &&
         profiler::exit_quickly<&profiler::ProfileClock::now_by_cycles>(
             *vm.trace.store, thread.depth() + vm.trace.position_offset);
}

// These do nothing at other levels.
void trace_entry(Thread& thread);
void trace_exit(Thread& thread);

}  // namespace perilune
