// The Luas of a process that this library was preloaded into, and the agent that serves the first.
//
// Every process of a profiled command loads this, so it needs nothing but the C library.
#pragma once

#include <cstdint>

#include "agent/preload/agent_calls.h"

namespace perilune::preload {

// The functions that this library stands in front of.
enum Function : std::uint8_t {
  kNewState,
  kAuxiliaryNewState,
  kOpenLibraries,
  kOpenSelectedLibraries,
  kClose,
  kSetHook,
  kGetHook,
  kGetHookMask,
  kGetHookCount,
  kCall,
  kProtectedCall,
  kResume,
  kFunctionCount,
};

struct Lua {
  template <typename Signature>
  [[nodiscard]] Signature* get(Function function) const {
    return reinterpret_cast<Signature*>(functions[function]);
  }

  const void* identity;  // Its `lua_gettop`.
  void* functions[kFunctionCount];
  const agent::AgentCalls* agent;  // Null unless it is served.
};

// The Lua that the code at `caller` would have reached without this library.
Lua& lua_of(const void* caller);
// The same for a call on a state, which is a better guide: after a tail call, the caller may be
// any code. While the process has one Lua, this is safe in a signal handler.
Lua& lua_of(const lua_State* L, const void* caller);
void remember_state(const lua_State* L, Lua& lua);
void forget_state(const lua_State* L);
// Its agent, which is loaded at the first call.
const agent::AgentCalls* serve(Lua& lua);
// Null if none has been loaded.
const agent::AgentCalls* loaded_agent();

// The Lua that the program itself exports, if it is not Perilune's; otherwise null.
Lua* programs_own_lua();
// A symbol of the same file as the Lua, or null.
void* symbol_of(const Lua& lua, const char* name);
// The path of this library.
const char* own_path();

}  // namespace perilune::preload
