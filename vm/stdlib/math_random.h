// math.random and math.randomseed: Blackman and Vigna's xoshiro256**, seeded and scaled so that a
// seed gives the same numbers as on stock Lua.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// Adds both to the table on top of the stack, with a generator of their own.
void add_random_functions(lua_State* L);

}  // namespace perilune
