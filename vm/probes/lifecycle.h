// The profiler as the `perilune` command uses it.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "profiler/core/config.h"
#include "runtime/value.h"

namespace perilune::probes {

// For a program that is no more than a way to run Lua: lets profiles be written when a signal ends
// the process. `program` is the title of reports, and `own_functions` are left out of them. Call it
// before the state has been profiled.
void adopt_state(lua_State* L, const std::string& program,
                 std::span<const NativeFunction> own_functions);
// Starts a profile that scripts can't stop. It is written when the state closes.
absl::Status start_for_operator(lua_State* L, const profiler::Config& config);
// Has it write nothing, so that a program that never ran replaces no earlier profile.
void discard_profile(lua_State* L);

// Lets perilune-attach find the state, until it is closed. `lua_newstate` does this by itself.
void admit_visitors(lua_State* L);

}  // namespace perilune::probes
