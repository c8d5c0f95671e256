// Debug hooks. A hook runs in a frame of its own that programs don't see, above the one it is
// about.
#pragma once

#include <functional>

#include "runtime/vm.h"

namespace perilune {

// Numbered as in the C API. A tail call is asked for by the bit of Call.
enum class HookEvent : std::uint8_t { Call, Return, Line, Count, TailCall };

inline bool has_hook(const Thread& thread, HookEvent event) {
  return (thread.hook_mask.load(std::memory_order_relaxed) >> static_cast<int>(event) & 1) != 0;
}

// Only atomic stores, so that a signal handler may call these.
inline void set_hook(Thread& thread, Thread::Hook hook, int mask, int period) {
  const bool enabled = hook != nullptr && mask != 0;
  thread.hook = enabled ? hook : nullptr;
  thread.hook_countdown = thread.hook_period = period;
  thread.hook_mask = static_cast<std::uint8_t>(enabled ? mask : 0);
  thread.vm->interrupt(Vm::kHandlersStale);
}
inline void hook_next_event(Thread& thread, Thread::Hook hook) {
  set_hook(thread, hook, (1 << static_cast<int>(HookEvent::TailCall)) - 1, 1);
}

// `previous` is the instruction that the frame executed last, or its first if there is none. It can
// be anything if the hook was set while the frame was running, as a signal handler does.
inline bool starts_line(const Prototype& prototype, const Instruction* previous,
                        const Instruction* pc) {
  if (std::less<>()(previous, prototype.code()) || std::greater_equal<>()(previous, pc))
    return true;
  // In stock Lua the first call of an iterator is part of the loop's preparation, and the return
  // from a tail call is part of that call.
  const Opcode before = prototype.base_of(previous).op;
  return prototype.line_of(previous) != prototype.line_of(pc) && before != Opcode::IteratePrepare &&
         before != Opcode::TailCall;
}

// Counts `pc` as executed and returns true, unless a hook is due before it.
inline bool pass_without_hook(Thread& thread, Instruction* pc) {
  Frame& frame = *thread.frame;
  if ((frame.flags & Frame::kHookYielded) != 0) return false;
  if (has_hook(thread, HookEvent::Line) && starts_line(frame.prototype(), frame.pc, pc))
    return false;
  if (has_hook(thread, HookEvent::Count)) {
    const int left = thread.hook_countdown.load(std::memory_order_relaxed) - 1;
    if (left == 0) return false;
    thread.hook_countdown.store(left, std::memory_order_relaxed);
  }
  frame.pc = pc;
  return true;
}

// For the running frame, which has just been entered.
void run_call_hook(Thread& thread);
// For the running frame, which is about to return. Gives where `first` is afterwards.
Value* run_return_hook(Thread& thread, Value* first, int count);
// Executes one instruction, and does for line counts what its op would have.
Instruction* execute_and_count(Thread& thread, Instruction* pc);
// Calls the count and line hooks that are due before `pc`, and then executes it.
Instruction* execute_with_hooks(Thread& thread, Instruction* pc);

}  // namespace perilune
