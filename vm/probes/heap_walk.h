// Describes every object of the heap to a snapshot's writer.
//
// After a full collection all objects are reachable, so they are read in the order of their
// addresses, with no marks and no list of work. The references are those that
// runtime/memory/marker.cpp follows, and tests/vm/probes holds the two to each other.
#pragma once

#include "profiler/heap/snapshot.h"
#include "vm/probes/vm_stack.h"

namespace perilune::probes {

// It changes nothing in the VM. With `is_closing`, a main chunk that has returned counts as
// running.
void walk_heap(Vm& vm, profiler::Engine& profiler, VmStack& stack, bool is_closing,
               const profiler::HeapSnapshot::Emit& emit);

}  // namespace perilune::probes
