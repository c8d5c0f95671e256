// The os library's dates and times.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int os_date(lua_State* L);
int os_difftime(lua_State* L);
int os_time(lua_State* L);

}  // namespace perilune
