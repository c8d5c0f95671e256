// Running a chunk on the user's behalf: errors get a traceback, and Ctrl-C raises one.
#pragma once

#include "vm/abi/lua_abi.h"

namespace perilune {

// The message handler of the calls below.
int add_traceback(lua_State* L);

// As lua_pcall.
int call_interruptibly(lua_State* L, int arguments, int results);

// Whether `status` is LUA_OK. If not, pops the error and prints it after `program`, which may be
// null.
bool report_status(lua_State* L, int status, const char* program);

void print_error(const char* program, const char* message);

}  // namespace perilune
