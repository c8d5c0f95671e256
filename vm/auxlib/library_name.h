// Names a function by where `package.loaded` holds it, such as "string.rep". Messages fall back on
// this when the calling code gives the function no name.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// Pushes and returns the name of the function that `call` runs in `thread`. If no loaded module
// holds that function, pushes nothing and returns null.
const char* push_library_name(lua_State* L, lua_State* thread, lua_Debug& call);

}  // namespace perilune
