#include "agent/hooks/debug_guards.h"

#include <algorithm>

#include "agent/anatomy.h"
#include "agent/hooks/hook_profiler.h"
#include "agent/states.h"

namespace perilune::agent {
namespace {

constinit std::atomic<lua_CFunction> true_sethook = nullptr;
constinit std::atomic<lua_CFunction> true_gethook = nullptr;

// If `original` raises an error, the next hook ends what `before_debug_call` began.
template <std::atomic<lua_CFunction>& kOriginal>
int guarded(lua_State* L) {
  lua_State* const given = lua_tothread(L, 1);
  lua_State* const thread = given != nullptr ? given : L;
  auto* const profiler = static_cast<HookProfiler*>(find_profiler(L));
  if (profiler != nullptr) profiler->before_debug_call();
  if (&kOriginal == &true_gethook) withdraw(thread);
  const int results = kOriginal.load()(L);
  if (profiler != nullptr) profiler->after_debug_call(thread);
  return results;
}

// The debug library is on top of the stack.
template <std::atomic<lua_CFunction>& kOriginal>
void guard(lua_State* L, const char* key) {
  lua_pushstring(L, key);
  lua_rawget(L, -2);
  const lua_CFunction present = lua_tocfunction(L, -1);
  lua_pop(L, 1);
  const auto known = anatomy().standard_names.find(reinterpret_cast<const void*>(present));
  if (known == anatomy().standard_names.end() || !known->second.name.ends_with(key)) return;
  kOriginal = present;
  lua_pushstring(L, key);
  lua_pushcfunction(L, guarded<kOriginal>);
  lua_rawset(L, -3);
}

}  // namespace

void guard_debug_library(lua_State* L) {
  const int top = lua_gettop(L);
  lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
  if (lua_istable(L, -1)) {
    lua_pushliteral(L, "debug");
    lua_rawget(L, -2);
  }
  if (lua_istable(L, -1)) {
    guard<true_sethook>(L, "sethook");
    guard<true_gethook>(L, "gethook");
  }
  lua_settop(L, top);
}

}  // namespace perilune::agent
