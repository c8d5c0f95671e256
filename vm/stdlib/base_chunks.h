// The basic functions that load chunks.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int base_dofile(lua_State* L);
int base_load(lua_State* L);
int base_loadfile(lua_State* L);

}  // namespace perilune
