// The profiler of each state that has one.
#pragma once

#include <atomic>
#include <cstdint>

#include "agent/agent_profiler.h"

namespace perilune::agent {

namespace detail {
struct LastFound {
  const void* registry;
  std::uint64_t changes;
  AgentProfiler* profiler;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local LastFound last_found{};
inline constinit std::atomic<std::uint64_t> changes = 1;
AgentProfiler* look_up(const void* registry);
}  // namespace detail

// Null if the state has none. It changes nothing in the state, so any thread may call it.
inline AgentProfiler* find_profiler(lua_State* L) {
  const void* const registry = lua_topointer(L, LUA_REGISTRYINDEX);
  const detail::LastFound& last = detail::last_found;
  if (last.registry == registry &&
      last.changes == detail::changes.load(std::memory_order_relaxed)) {
    return last.profiler;
  }
  return detail::look_up(registry);
}

// Makes one if need be, which lasts until the state closes. Throws `bad_alloc` or `Unservable`.
AgentProfiler& attach_profiler(lua_State* L);

// Starts the thread that looks out for perilune-attach, unless this process has it. A Lua that is
// not ours can't be summoned from outside.
void listen_for_visitors();

}  // namespace perilune::agent
