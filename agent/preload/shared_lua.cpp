// Stands in front of a Lua that is a shared library, to see its states open and close and to share
// their hooks. Each function goes on to the caller's own Lua, and any error passes through it.
//
// Where a later Lua added arguments, they are passed on for every version, and the earlier ignore
// them.
#include <dlfcn.h>
#include <unistd.h>

#include "agent/preload/luas.h"
#include "profiler/system/program.h"

#define CALLERS_LUA lua_of(__builtin_return_address(0))
#define STATES_LUA lua_of(L, __builtin_return_address(0))

using namespace perilune::preload;

namespace {

// `luaL_newstate` may call `lua_newstate`, which is then not the end of making the state.
[[gnu::tls_model("initial-exec")]] thread_local bool is_making_state = false;

template <typename Make>
lua_State* open_state(Lua& lua, Make make) {
  if (is_making_state) return make();
  is_making_state = true;
  lua_State* const L = make();
  if (L != nullptr) remember_state(L, lua);
  const perilune::agent::AgentCalls* const agent = L != nullptr ? serve(lua) : nullptr;
  is_making_state = false;
  if (agent != nullptr) agent->state_opened(L);
  return L;
}

Lua& before_call(Lua& lua, lua_State* L) {
  if (lua.agent != nullptr && lua.agent->host_calls != nullptr) lua.agent->host_calls(L);
  return lua;
}

bool shares_hooks(const Lua& lua) { return lua.agent != nullptr && lua.agent->set_hook != nullptr; }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

lua_State* lua_newstate(lua_Alloc allocate, void* data, unsigned seed) {
  Lua& lua = CALLERS_LUA;
  return open_state(
      lua, [&] { return lua.get<decltype(lua_newstate)>(kNewState)(allocate, data, seed); });
}

lua_State* luaL_newstate() {
  Lua& lua = CALLERS_LUA;
  return open_state(lua, lua.get<decltype(luaL_newstate)>(kAuxiliaryNewState));
}

void luaL_openlibs(lua_State* L) {
  const Lua& lua = STATES_LUA;
  lua.get<decltype(luaL_openlibs)>(kOpenLibraries)(L);
  if (lua.agent != nullptr) lua.agent->libraries_opened(L);
}

void luaL_openselectedlibs(lua_State* L, int load, int preload) {
  const Lua& lua = STATES_LUA;
  lua.get<decltype(luaL_openselectedlibs)>(kOpenSelectedLibraries)(L, load, preload);
  if (lua.agent != nullptr) lua.agent->libraries_opened(L);
}

void lua_close(lua_State* L) {
  const Lua& lua = STATES_LUA;
  if (lua.agent != nullptr) lua.agent->state_closing(L);
  forget_state(L);
  lua.get<decltype(lua_close)>(kClose)(L);
}

// 5.1's gives 1, and the later ones nothing.
int lua_sethook(lua_State* L, lua_Hook hook, int mask, int count) {
  const Lua& lua = STATES_LUA;
  (shares_hooks(lua)
       ? lua.agent->set_hook
       : lua.get<void(lua_State*, lua_Hook, int, int)>(kSetHook))(L, hook, mask, count);
  return 1;
}

lua_Hook lua_gethook(lua_State* L) {
  const Lua& lua = STATES_LUA;
  return (shares_hooks(lua) ? lua.agent->hook : lua.get<decltype(lua_gethook)>(kGetHook))(L);
}

int lua_gethookmask(lua_State* L) {
  const Lua& lua = STATES_LUA;
  return (shares_hooks(lua) ? lua.agent->hook_mask : lua.get<int(lua_State*)>(kGetHookMask))(L);
}

int lua_gethookcount(lua_State* L) {
  const Lua& lua = STATES_LUA;
  return (shares_hooks(lua) ? lua.agent->hook_count : lua.get<int(lua_State*)>(kGetHookCount))(L);
}

void lua_call(lua_State* L, int arguments, int results) {
  before_call(STATES_LUA, L).get<decltype(lua_call)>(kCall)(L, arguments, results);
}

int lua_pcall(lua_State* L, int arguments, int results, int handler) {
  return before_call(STATES_LUA, L)
      .get<decltype(lua_pcall)>(kProtectedCall)(L, arguments, results, handler);
}

int lua_resume(lua_State* L, std::uintptr_t second, std::uintptr_t third, std::uintptr_t fourth) {
  return before_call(STATES_LUA, L).get<decltype(lua_resume)>(kResume)(L, second, third, fourth);
}

void _exit(int status) {
  if (const perilune::agent::AgentCalls* const agent = loaded_agent()) agent->ending();
  perilune::profiler::end_process_at_once(status);
}

void _Exit(int status) noexcept { _exit(status); }
}
#pragma GCC visibility pop
