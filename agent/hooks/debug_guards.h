// Keeps `debug.sethook` and `debug.gethook` working as if the agent had no hook.
//
// Each is replaced by a C function that calls it directly, in the same frame, while the ticker
// keeps away. So results, errors and tracebacks are the same.
#pragma once

#include "introspection/lua_api.h"

namespace perilune::agent {

// Does nothing if the state has no debug library, or on LuaJIT. It may raise a memory error.
void guard_debug_library(lua_State* L);

}  // namespace perilune::agent
