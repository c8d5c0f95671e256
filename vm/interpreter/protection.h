// Catching errors.
//
// C code catches them with `guard`. A `pcall` from Lua, or a `lua_pcallk` that may yield, only
// marks its frame as protected: the error lands at the entry that is running the interpreter, which
// looks for such a frame and goes on from there.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Runs `body`, which can't be yielded across. After an error, that is in `vm.error` and the thread
// is as it was when it was raised. `body` is bound by the rule in runtime/entry.h.
Status guard(Thread& thread, void (*body)(void*), void* context);
template <typename Body>
Status guard(Thread& thread, Body body) {
  return guard(thread, [](void* context) { (*static_cast<Body*>(context))(); }, &body);
}

// After `guard`: drops the frames above `depth` and closes the variables from the slot `level` up,
// which may replace the error. It is left in that slot, on top, unless the status is Ok.
Status unwind(Thread& thread, std::uint32_t depth, std::uint32_t level, Status status);

// `guard` and `unwind` together, with the message handler in the slot `handler`, or none for 0.
template <typename Body>
Status protect(Thread& thread, std::uint32_t level, std::uint32_t handler, Body body) {
  const std::uint32_t depth = thread.depth();
  const std::uint32_t outer_handler = thread.error_handler;
  thread.error_handler = handler;
  Status status = guard(thread, body);
  if (status != Status::Ok) status = unwind(thread, depth, level, status);
  thread.error_handler = outer_handler;
  return status;
}

// Makes the running native frame stop errors of the call of `function`. Its continuation, which
// must be set, then gets the status, with the error in the function's slot.
inline void protect_frame(Thread& thread, const Value* function, std::uint32_t handler) {
  Frame& frame = *thread.frame;
  frame.flags |= Frame::kProtected;
  frame.protected_slot = thread.index_of(function);
  frame.outer_handler = thread.error_handler;
  thread.error_handler = handler;
  ++thread.protected_frames;
}

inline void unprotect_frame(Thread& thread) {
  thread.frame->flags &= ~Frame::kProtected;
  thread.error_handler = thread.frame->outer_handler;
  --thread.protected_frames;
}

// Runs the interpreter until the innermost entry is done, catching the errors and yields that
// belong to it. Returns null, like a handler.
Instruction* run_catching(Vm& vm, Instruction* pc);
// For a frame that is recovering from the error on top of the stack.
Instruction* continue_recovery(Thread& thread);

}  // namespace perilune
