// The agent's modules.
#pragma once

#include "introspection/lua_api.h"

// `perilune.profiler`, after starting any profile that PERILUNE_OPTIONS asks for.
extern "C" [[gnu::visibility("default")]] int luaopen_perilune_agent(lua_State* L);

namespace perilune::agent {

// Says on standard error, once in a process, that a Lua goes unprofiled.
void report_refusal(const char* reason);
// For a state that may have been started already.
void obey_environment(lua_State* L);
// Puts the modules in `package.preload`, and guards the debug library, if the state has those.
void serve_libraries(lua_State* L);

}  // namespace perilune::agent
