// Errors of the auxiliary library, declared so that the compiler knows they don't return. The C
// ABI's own declarations can't say so, which would keep every failed check on the hot path.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// These word their messages as luaL_error, luaL_argerror and luaL_typeerror do.
[[noreturn, gnu::cold]] void library_error(lua_State* L, const char* format, ...);
[[noreturn, gnu::cold]] void argument_error(lua_State* L, int argument, const char* problem);
[[noreturn, gnu::cold]] void argument_type_error(lua_State* L, int argument, const char* expected);

// Raises the value on top of the stack.
[[noreturn, gnu::cold]] void raise_top(lua_State* L);
[[noreturn, gnu::cold]] void allocation_failed(lua_State* L);

inline void require_argument(lua_State* L, bool holds, int argument, const char* problem) {
  if (!holds) [[unlikely]]
    argument_error(L, argument, problem);
}

}  // namespace perilune
