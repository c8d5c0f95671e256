// The command's side of the `--profile` flags.
#pragma once

#include "tools/perilune/command_line.h"
#include "vm/abi/lua_abi.h"

namespace perilune {

// Starts the profile that the flags and PERILUNE_OPTIONS ask for, if any. False if they are
// refused, in which case the reason has been printed.
bool start_profiling(lua_State* L, const CommandLine& command_line);

}  // namespace perilune
