// The metamethods that let strings holding numerals take part in arithmetic.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// Into the table on top of the stack.
void add_string_arithmetic(lua_State* L);

}  // namespace perilune
