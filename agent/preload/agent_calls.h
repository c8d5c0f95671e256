// What the preloaded library asks of the agent, which it loads when it first meets a Lua.
#pragma once

#include "agent/host_lua.h"

namespace perilune::agent {

struct AgentCalls {
  void (*state_opened)(lua_State* L);
  void (*libraries_opened)(lua_State* L);
  void (*state_closing)(lua_State* L);
  // The process is about to end without running its exit handlers.
  void (*ending)();

  // Only on LuaJIT: before the host calls or resumes a function.
  void (*host_calls)(lua_State* L);

  // Only on other Luas: the program's view of its hooks.
  void (*set_hook)(lua_State* L, lua_Hook hook, int mask, int count);
  lua_Hook (*hook)(lua_State* L);
  int (*hook_mask)(lua_State* L);
  int (*hook_count)(lua_State* L);
};

}  // namespace perilune::agent

// `lua` is an address in the Lua. Null, after a line on standard error, if it can't be served.
extern "C" [[gnu::visibility("default")]] const perilune::agent::AgentCalls*
perilune_agent_preloaded(const void* lua);
