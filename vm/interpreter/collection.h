// The points at which the collector may run, and the calling of finalizers.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// These need an exact `top` and `pc`. They may move any thread's stack, and call finalizers.
void collect_step(Vm& vm);
inline void collect_if_due(Thread& thread) {
  if (thread.vm->heap.collection_due()) [[unlikely]]
    collect_step(*thread.vm);
}

// An error in a finalizer becomes a warning.
void run_finalizers(Vm& vm, std::size_t limit = SIZE_MAX);

}  // namespace perilune
