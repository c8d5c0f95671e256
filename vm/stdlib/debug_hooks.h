// Hooks written in Lua. One C hook serves them all, and finds each thread's function in a table of
// the registry, whose weak keys let threads be collected.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int debug_gethook(lua_State* L);
int debug_sethook(lua_State* L);

}  // namespace perilune
