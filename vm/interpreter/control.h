// The library functions that direct control, run by the interpreter instead of being called.
//
// Each has a native frame like any other, so tracebacks, hooks and profiles see no difference. With
// arguments that are not the usual ones, the library's own function is called in that frame.
#pragma once

#include "runtime/vm.h"
#include "vm/interpreter/dispatch.h"

namespace perilune {

// What to execute in the new frame of `native` if it is one of these, or else null.
inline Instruction* control_instruction(Vm& vm, NativeFunction native) {
  Intrinsics& known = vm.intrinsics;
  if (native == known[Intrinsic::Pcall] || native == known[Intrinsic::Xpcall]) {
    return pseudo_instruction(Pseudo::ProtectedCall);
  }
  if (native == known[Intrinsic::CoroutineResume] || native == known[Intrinsic::CoroutineWrapped]) {
    return pseudo_instruction(Pseudo::Resume);
  }
  return native == known[Intrinsic::CoroutineYield] ? pseudo_instruction(Pseudo::Yield) : nullptr;
}

// Rearranges the arguments of `pcall`, `f, ...`, as `flag, f, ...`, and those of `xpcall`,
// `f, handler, ...`, as `handler, flag, f, ...`. The results then follow the flag.
inline void arrange_protected_call(Thread& thread, Value* flag) {
  Value* const base = thread.frame->base;
  for (Value* slot = thread.top++; slot > flag + 1; --slot) *slot = slot[-1];
  flag[1] = base[0];
  base[0] = *flag;
  flag->set_boolean(true);
}
// The continuation of both. `context` is the flag's index in the frame.
int finish_protected_call(lua_State* state, int status, std::intptr_t context);

// The first two need an entry that catches.
Instruction* start_protected_call(Thread& thread);
Instruction* start_resume(Thread& thread);
Instruction* start_yield(Thread& thread);

// A call that the running frame made has returned, and that frame is not Lua's.
Instruction* return_to_native(Thread& thread);

}  // namespace perilune
