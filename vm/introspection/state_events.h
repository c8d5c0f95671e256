// What the C API and the libraries tell the profiler, besides the probes.
#pragma once

#include "runtime/thread.h"

namespace perilune::introspection {

// For `lua_newstate`: starts the profile that PERILUNE_OPTIONS asks for, if any. A mistake in it
// is reported on stderr, and the host goes on unprofiled.
void state_opened(Thread& main);
// For `lua_close`, before it does anything else.
void state_closing(Thread& thread);
// For `perilune.lazy`.
void thunk_forced(Thread& thread, const Value& body);

}  // namespace perilune::introspection
