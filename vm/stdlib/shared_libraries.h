// Loading C functions from shared libraries. A state opens each library once and closes it last of
// all, after the finalizers that may still need its code.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

enum class LinkResult { Linked, NoLibrary, NoFunction };

// To be called before any library is loaded, since finalizers run in reverse order.
void prepare_shared_libraries(lua_State* L);

// Pushes the function, or a message. The symbol "*" only makes the library's symbols global, and
// pushes true.
LinkResult link_function(lua_State* L, const char* path, const char* symbol);

}  // namespace perilune
