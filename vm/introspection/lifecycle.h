// Where the rest of the VM, and the `perilune` command, meet the profiler.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "profiler/core/flags.h"
#include "runtime/vm.h"

namespace perilune::introspection {

// For `lua_newstate`: starts the profile that PERILUNE_OPTIONS asks for, if any. A mistake in it
// is reported on stderr, and the host goes on unprofiled.
void state_opened(Thread& main);
// For `lua_close`, before it does anything else.
void state_closing(Thread& main);

// As `luaL_newstate`, but PERILUNE_OPTIONS doesn't apply to it.
lua_State* new_unprofiled_state();

// For `perilune.lazy`.
void thunk_forced(Thread& thread, const Value& body);

// The flags in PERILUNE_OPTIONS; none in a setuid program.
absl::StatusOr<profiler::Flags> environment_flags();

// The rest is for a program that is no more than a way to run Lua.

// Lets profiles be written when a signal ends the process. `program` is the title of reports, and
// `own_functions` are left out of them. Call it before the state has been profiled.
void adopt_state(lua_State* L, const std::string& program,
                 std::span<const NativeFunction> own_functions);
// Starts a profile that scripts can't stop. It is written when the state closes.
absl::Status start_for_operator(lua_State* L, const profiler::Config& config);

}  // namespace perilune::introspection
