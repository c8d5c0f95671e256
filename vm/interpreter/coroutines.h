// Resuming, yielding and closing coroutines.
//
// A coroutine that Lua code resumes runs in the same entry as its resumer: switching changes only
// which thread the interpreter is on. A yield needs a longjmp only if there are C frames to drop.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Why the coroutine can't be resumed with the `count` values on top of its stack, or null.
const char* resume_fault(const Thread& coroutine, int count);

// `lua_resume`, once there is no fault. The results are the top `yielded_count` values.
Status resume(Thread& coroutine, int count);
// All that `coroutine.resume` or a wrapped coroutine does, in whose frame `resumer` is, when it
// runs as a C function. It passes the top `count` values, and gives the number of its results.
int resume_for_library(Thread& resumer, Thread& coroutine, int count);
// Switches to the coroutine, within the innermost entry, which must catch. Unless that entry is its
// Resume, the running frame is that of `coroutine.resume` or of a wrapped coroutine.
void enter_coroutine(Thread& coroutine);
// Goes on in a coroutine that has been entered, with `yielded_count` arguments on its stack.
Instruction* continue_coroutine(Thread& coroutine);
// Stops the running coroutine and hands its top `yielded_count` values to its resumer.
Instruction* leave_coroutine(Thread& coroutine, Status status);
// The same for the error in `vm.error`.
Instruction* fail_coroutine(Thread& coroutine, Status status);

// Raises unless the thread may yield now.
void check_yieldable(Thread& thread);

// `lua_closethread`.
Status close_thread(Thread& thread);

}  // namespace perilune
