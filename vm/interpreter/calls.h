// Calls and returns in full generality. The handlers do the common cases themselves.
//
// A function that returns an Instruction* has changed the running frame, and perhaps the running
// thread, and says where to go on; null means that the innermost entry is done. It has not run the
// callee if that is written in Lua, so such calls need no C stack and may be yielded across.
#pragma once

#include <algorithm>

#include "runtime/vm.h"

namespace perilune {

// The frame that is running must have an up-to-date `pc` and `top` for all of these.

void grow_stack_or_raise(Thread& thread, std::size_t slots);
inline void ensure_stack(Thread& thread, std::size_t slots) {
  if (!thread.has_room(slots)) [[unlikely]]
    grow_stack_or_raise(thread, slots);
}

// Raises at the limit of nesting, but lets the message handler of that error go a little deeper.
void check_deep_nesting(Thread& thread, int depth);
inline void check_nesting(Thread& thread, int depth) {
  if (depth >= kMaxNesting) [[unlikely]]
    check_deep_nesting(thread, depth);
}

// Calls `*function` with the arguments up to `top`, and leaves its results from that slot on;
// `results` may be kMultiple. A yield across it is an error, unless the caller is a native function
// that has set its frame's continuation and says `may_yield`.
void call(Thread& thread, Value* function, int results, bool may_yield = false);
// The same from a frame of the VM's own, so that nothing names the callee after the running code.
void call_unnamed(Thread& thread, Value* function, int results, FrameKind kind = FrameKind::Errand);

// A native callee is called like any other, and the instruction after returns its results.
Instruction* start_tail_call(Thread& thread, Value* function);
// Returns from the running frame. Its variables are closed already.
Instruction* finish_call(Thread& thread, Value* first, int count);
// Returns the values on top of the stack from the running native frame.
Instruction* return_from_native(Thread& thread, int count);
// For a native frame whose C function is gone, or never ran: a call that it made is over.
Instruction* continue_native(Thread& thread, Status status);

// Pushes a frame of the VM's own at `top`, with a native function's room; and pops it.
void push_hidden_frame(Thread& thread, FrameKind kind);
inline void pop_hidden_frame(Thread& thread) { thread.top = thread.frame--->base - 1; }

inline Frame& push_frame(Thread& thread, Value* base, std::uint32_t returns, FrameKind kind) {
  Frame& frame = *++thread.frame;
  frame.base = base;
  frame.returns = returns;
  frame.kind = kind;
  frame.flags = 0;
  frame.status = 0;
  return frame;
}

inline Frame& push_native_frame(Thread& thread, Value* base, std::uint32_t returns,
                                FrameKind kind = FrameKind::Native) {
  Frame& frame = push_frame(thread, base, returns, kind);
  frame.pc = thread.vm->native_pc;
  frame.reserved = static_cast<std::uint32_t>(thread.top - base + kNativeSlots);
  return frame;
}

// Adds to the count of calls of `callee` from the running frame, at the levels that have one.
void count_call(Thread& thread, const Value& callee, bool tail);
Instruction* start_any_call(Thread& thread, Value* function, std::uint32_t returns);

// `returns` is as in Frame. Inline for a Lua function that has its arguments and room.
[[gnu::always_inline]] inline Instruction* start_call(Thread& thread, Value* function,
                                                      std::uint32_t returns) {
  if (function->tag != Tag::LuaFunction) return start_any_call(thread, function, returns);
  Prototype& prototype = *function->lua_function()->prototype;
  if (thread.vm->attention.load(std::memory_order_relaxed) != 0 || prototype.is_vararg ||
      thread.top <= function + prototype.parameter_count || thread.frame + 1 == thread.frames_end ||
      function + 1 + prototype.register_count > thread.stack_limit) [[unlikely]]
    return start_any_call(thread, function, returns);
  if (thread.vm->counts_calls()) count_call(thread, *function, false);
  push_frame(thread, function + 1, returns, FrameKind::Lua).pc = prototype.code();
  return prototype.code();
}

// Completes the parameters of a new Lua frame, whose arguments stop at `end`, and returns its base.
// Varargs stay where they were passed, and the function and its parameters are moved above them.
inline Value* arrange_arguments(Frame& frame, const Prototype& prototype, Value* end) {
  Value* const passed = frame.base;
  Value* const parameters_end = passed + prototype.parameter_count;
  for (; end < parameters_end; ++end) end->set_nil();
  if (!prototype.is_vararg) return passed;
  frame.vararg_count = static_cast<std::uint32_t>(end - parameters_end);
  frame.returns |= Frame::kHasVarargs;
  frame.base = end + 1;
  *end = passed[-1];
  for (Value* parameter = passed; parameter != parameters_end; ++parameter) {
    *++end = *parameter;
    parameter->set_nil();
  }
  return frame.base;
}

// The room that a call needs above its arguments.
inline std::size_t slots_for(const Prototype& prototype) {
  return prototype.register_count + (prototype.is_vararg ? prototype.parameter_count + 1 : 0);
}

// Gives the running frame to the Lua function that it tail-calls, and returns its new base.
inline Value* replace_frame(Thread& thread, const Value* function, const Value* end) {
  Frame& frame = *thread.frame;
  if (thread.has_open_upvalues(frame.base)) thread.close_upvalues(frame.base);
  Value* slot = frame.origin();
  frame.base = slot + 1;
  frame.returns &= ~Frame::kHasVarargs;
  frame.flags = Frame::kTailCalled;
  while (function != end) *slot++ = *function++;
  return arrange_arguments(frame, frame.prototype(), slot);
}

// Moves results down to `destination`, as many as are wanted, and returns their end.
inline Value* move_results(Value* destination, const Value* first, int count, int wanted) {
  Value* const end = destination + (wanted == kMultiple ? count : wanted);
  for (Value* const given = std::min(end, destination + count); destination != given;) {
    *destination++ = *first++;
  }
  while (destination != end) destination++->set_nil();
  return end;
}

}  // namespace perilune
