// The string functions that take patterns.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int string_find(lua_State* L);
int string_gmatch(lua_State* L);
int string_match(lua_State* L);
int string_gsub(lua_State* L);  // in string_substitution.cpp

}  // namespace perilune
