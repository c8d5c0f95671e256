// To-be-closed variables.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Does nothing for false and nil, and raises if the value has no `__close`.
void mark_to_close(Thread& thread, Value* slot);

// Takes the last variable off the list, and returns it.
inline const Value& unmark_last_to_close(Thread& thread) {
  const Value& variable = thread.stack[thread.last_to_close];
  thread.last_to_close = variable.spare;
  return variable;
}

// Takes the last variable off the list and pushes the call of its metamethod, for the caller to
// make. Returns the slot of the function.
Value* push_close_call(Thread& thread, const Value& error);
// The same while an error, on top of the stack, unwinds. All above the variable is dropped, and the
// error is again on top after the call.
Value* push_close_call_for_error(Thread& thread);

// Closes the variables from a slot up, and can't be yielded across. Values up to `top` are kept.
void close_variables(Thread& thread, std::uint32_t level);

}  // namespace perilune
