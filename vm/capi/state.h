// Opening a state that PERILUNE_OPTIONS doesn't apply to.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// Otherwise as `lua_newstate`.
lua_State* new_unprofiled_state(lua_Alloc allocate, void* context);

}  // namespace perilune
