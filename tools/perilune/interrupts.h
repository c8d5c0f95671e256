// Ctrl-C, as an error in the running chunk.
#pragma once

#include "runtime/thread.h"

namespace perilune {

// Between these two, the first Ctrl-C raises "interrupted!" in `thread` at its next instruction,
// call or return. A second ends the process, since the script may be stuck in C code.
void accept_interrupt(Thread& thread);
void refuse_interrupts();

}  // namespace perilune
