// `collectgarbage`.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int base_collectgarbage(lua_State* L);

}  // namespace perilune
