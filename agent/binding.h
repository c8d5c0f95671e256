// Finds the functions of the program's Lua, and checks that the agent can serve it.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"

namespace perilune::agent {

// These give null, or why the agent can't serve that Lua. Any thread may call them, again and
// again.

// `find` gives a function's address by its name, or null. `registry_index` is 0 for the usual one.
const char* bind(absl::FunctionRef<void*(const char*)> find, int registry_index);
// The Lua in the program or library that holds `address`.
const char* bind_to_object(const void* address);
// The Lua that is bound already, or else the one whose functions are global symbols.
const char* bind_to_any();

// A symbol of the program or library that holds `address`, or null.
void* find_beside(const void* address, const char* name);

// "Lua 5.3", "LuaJIT 2.1".
std::string vm_name();

}  // namespace perilune::agent
