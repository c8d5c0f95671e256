// `perilune.lazy`: thunks that run a function once and keep its results.
//
// The body is called unprotected, so it may yield and its errors keep their tracebacks. A thunk
// whose body failed is simply unforced, and the next call tries again.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

int open_lazy(lua_State* L);

}  // namespace perilune
