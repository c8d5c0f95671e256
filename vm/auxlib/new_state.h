// Opening a state that PERILUNE_OPTIONS doesn't apply to.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// Otherwise as `luaL_newstate`.
lua_State* new_unprofiled_state();

}  // namespace perilune
