// `profiler.zone` for Luas before 5.4, which have no to-be-closed variables.
//
// It is written in Lua, since in 5.1 a coroutine can't yield across a C function, or across
// `pcall`.
#pragma once

#include "introspection/lua_api.h"

namespace perilune::agent {

void push_older_zone_function(lua_State* L);
// Profiles leave these out.
bool is_older_zone_function(lua_CFunction function);

}  // namespace perilune::agent
