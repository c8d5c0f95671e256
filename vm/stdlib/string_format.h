// string.format. The usual conversions are written directly, with std::to_chars; only the rare
// forms of floats go through snprintf.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int string_format(lua_State* L);

}  // namespace perilune
