// Lua 5.4's C ABI, as the system's headers define it. Include those headers only through this one:
// it gives their functions C linkage and exports them, while everything else stays hidden.
#pragma once

#pragma GCC visibility push(default)
extern "C" {
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

// Added in Lua 5.4.6, so Debian 12's headers lack it.
// NOLINTNEXTLINE(readability-redundant-declaration)
LUA_API int lua_closethread(lua_State* L, lua_State* from);
}
#pragma GCC visibility pop
