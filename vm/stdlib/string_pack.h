// string.pack, string.unpack and string.packsize.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int string_pack(lua_State* L);
int string_packsize(lua_State* L);
int string_unpack(lua_State* L);

}  // namespace perilune
