// Does what a command line asks, in the order that `lua` does: LUA_INIT, the options, the script,
// and then the interactive mode.
#pragma once

#include "tools/perilune/command_line.h"
#include "vm/abi/lua_abi.h"

namespace perilune {

// `L` is a fresh state. Errors are reported on stderr, and give false.
bool run_session(lua_State* L, const CommandLine& command_line);

}  // namespace perilune
