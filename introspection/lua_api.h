// Lua's C API, which is all that this folder knows of Lua.
#pragma once

#pragma GCC visibility push(default)
extern "C" {
#include <lauxlib.h>
#include <lua.h>
}
#pragma GCC visibility pop
