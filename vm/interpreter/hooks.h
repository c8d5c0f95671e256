// Debug hooks. A hook runs in a frame of its own that programs don't see, above the one it is
// about.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Numbered as in the C API. A tail call is asked for by the bit of Call.
enum class HookEvent : std::uint8_t { Call, Return, Line, Count, TailCall };

inline bool has_hook(const Thread& thread, HookEvent event) {
  return (thread.hook_mask.load(std::memory_order_relaxed) >> static_cast<int>(event) & 1) != 0;
}

// For the running frame, which has just been entered.
void run_call_hook(Thread& thread);
// For the running frame, which is about to return. Gives where `first` is afterwards.
Value* run_return_hook(Thread& thread, Value* first, int count);
// Calls the count and line hooks that are due before `pc`, and then executes it.
Instruction* execute_with_hooks(Thread& thread, Instruction* pc);

}  // namespace perilune
