#include "agent/modules.h"

#include "agent/binding.h"
#include "agent/frames.h"
#include "agent/hooks/debug_guards.h"
#include "agent/jit_profiler.h"
#include "agent/older_zones.h"
#include "agent/states.h"
#include "include/perilune/perilune.h"
#include "introspection/module.h"
#include "profiler/session/environment.h"
#include "profiler/session/messages.h"

namespace perilune::agent {
namespace {

// `caller` is an address in the Lua that is loading the module. A module that can't be served is
// empty, which `require` gives as true.
int open_module(lua_State* L, const void* caller, const char* name, void (*push)(lua_State*)) {
  const void* const lua = find_beside(caller, "lua_gettop");
  if (lua != nullptr && find_beside(lua, "perilune_start") != nullptr) {
    return reinterpret_cast<lua_CFunction>(find_beside(lua, name))(L);
  }
  if (const char* refusal = lua != nullptr ? bind_to_object(lua) : bind_to_any()) {
    report_refusal(refusal);
    return 0;
  }
  push(L);
  return 1;
}

void push_profiler(lua_State* L) {
  try {
    // 5.1 tells of its main thread only now, and a debugger may be about to keep `debug.sethook`.
    attach_profiler(L);
  } catch (const std::exception&) {
    // It is tried again at the first use.
  }
  introspection::push_profiler_module(L);
  if (host.version >= 504) return;
  push_older_zone_function(L);
  lua_setfield(L, -2, "zone");
}

int add_to_libraries(lua_State* L) {
  guard_debug_library(L);
  lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
  for (const char* key : {"package", "preload"}) {
    if (lua_istable(L, -1)) lua_getfield(L, -1, key);
  }
  if (!lua_istable(L, -1)) return 0;
  for (const luaL_Reg& module : {luaL_Reg{"perilune.profiler", luaopen_perilune_profiler},
                                 luaL_Reg{"perilune.capture", luaopen_perilune_capture}}) {
    lua_pushcfunction(L, module.func);
    lua_setfield(L, -2, module.name);
  }
  return 0;
}

}  // namespace

void report_refusal(const char* reason) {
  static constinit std::atomic<bool> has_reported = false;
  if (has_reported.exchange(true)) return;
  profiler::complain_if_fails(profiler::ProgramStream::standard_error(), [reason] {
    return absl::UnimplementedError("not profiling: " + std::string(reason));
  });
}

void obey_environment(lua_State* L) {
  const auto is_running = [L] {
    AgentProfiler* const profiler = find_profiler(L);
    return profiler != nullptr && profiler->profiler().running();
  };
  if (is_running()) return;
  try {
    attach_profiler(L);
  } catch (const std::exception&) {
    // It can't be attached to. A profile that is asked for says why.
  }
  introspection::start_from_environment(L);
  if (host.is_jit() && !is_running() && !has_level(L, 0)) JitProfiler::note_waiting_state(L);
}

void serve_libraries(lua_State* L) { call_protected(L, add_to_libraries, nullptr); }

}  // namespace perilune::agent

using namespace perilune;

int luaopen_perilune_profiler(lua_State* L) {
  return agent::open_module(L, __builtin_return_address(0), __func__, agent::push_profiler);
}

int luaopen_perilune_capture(lua_State* L) {
  return agent::open_module(L, __builtin_return_address(0), __func__,
                            introspection::push_capture_module);
}

int luaopen_perilune_agent(lua_State* L) {
  return agent::open_module(L, __builtin_return_address(0), "luaopen_perilune_profiler",
                            [](lua_State* L) {
                              agent::push_profiler(L);
                              agent::serve_libraries(L);
                              agent::obey_environment(L);
                            });
}
