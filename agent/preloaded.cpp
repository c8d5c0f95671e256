// The agent's side of agent/preload.
#include "agent/binding.h"
#include "agent/hooks/shared_hooks.h"
#include "agent/jit_profiler.h"
#include "agent/modules.h"
#include "agent/preload/agent_calls.h"
#include "agent/states.h"
#include "profiler/session/process.h"

namespace perilune::agent {
namespace {

// It may be in a signal handler, so it can't look the state up. Where no profile is running, the
// agent's hook gives way at its first event.
void set_hosts_hook(lua_State* L, lua_Hook hook, int mask, int count) {
  const HookChange change;
  if (without_agent({hook, mask}).hook == nullptr || mask == 0) {
    return lua_sethook(L, own_hook, kCallsAndReturns | LUA_MASKCOUNT, 1);
  }
  const HookSetting shared = forwarding_to({hook, mask});
  lua_sethook(L, shared.hook, shared.mask, count);
}

HookSetting hosts_hook(lua_State* L) {
  const HookChange change;
  return without_agent(hook_of(L));
}

AgentCalls calls_for_bound_lua() {
  AgentCalls calls{};
  calls.state_opened = obey_environment;
  calls.libraries_opened = serve_libraries;
  calls.state_closing = [](lua_State* L) {
    if (AgentProfiler* const profiler = find_profiler(L)) profiler->begin_closing(L);
  };
  calls.ending = [] { profiler::Process::instance().hurry_recordings(); };
  if (host.is_jit()) {
    calls.host_calls = JitProfiler::host_calls;
    return calls;
  }
  calls.set_hook = set_hosts_hook;
  calls.hook = [](lua_State* L) { return hosts_hook(L).hook; };
  calls.hook_mask = [](lua_State* L) { return hosts_hook(L).mask; };
  calls.hook_count = [](lua_State* L) { return hosts_hook(L).hook ? lua_gethookcount(L) : 0; };
  return calls;
}

}  // namespace
}  // namespace perilune::agent

const perilune::agent::AgentCalls* perilune_agent_preloaded(const void* lua) {
  using namespace perilune::agent;
  if (const char* refusal = bind_to_object(lua)) {
    report_refusal(refusal);
    return nullptr;
  }
  // It is made now, as `ending` may not allocate.
  perilune::profiler::Process::instance();
  static const AgentCalls kCalls = calls_for_bound_lua();
  return &kCalls;
}
