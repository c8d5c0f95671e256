#include "agent/states.h"

#include <pthread.h>

#include <map>
#include <memory>
#include <thread>

#include "agent/binding.h"
#include "agent/frames.h"
#include "agent/hooks/debug_guards.h"
#include "agent/hooks/hook_profiler.h"
#include "agent/jit_profiler.h"
#include "profiler/core/lasting.h"
#include "profiler/session/visit.h"

namespace perilune::agent {
namespace {

struct States {
  States() {
    pthread_atfork([] { get().mutex.lock(); }, [] { get().mutex.unlock(); },
                   [] { get().after_fork_in_child(); });
  }
  void after_fork_in_child() {
    is_listening = false;
    mutex.unlock();
    for (const auto& [registry, profiler] : by_registry) profiler->summon_in_child();
  }
  static States& get() { return profiler::lasting<States>(); }

  profiler::Mutex mutex;
  std::map<const void*, std::unique_ptr<AgentProfiler>> by_registry;
  std::atomic<bool> is_listening = false;
};

// A state that doesn't answer for its stacks is blocked, and is read from here.
void listen() {
  using namespace std::chrono_literals;
  constexpr int kLooksUntilBlocked = 10;
  States& states = States::get();
  for (std::uint64_t served = 0, looks = 0;; ++looks) {
    const auto request = profiler::Visit::current_request();
    const bool is_new = request && request->serial != std::exchange(served, request->serial);
    if (is_new) looks = 0;
    const bool is_late = request && request->task == profiler::AttachPoint::Task::Stacks &&
                         looks == kLooksUntilBlocked;
    bool is_awaited = false;
    try {
      const profiler::Lock lock(states.mutex);
      for (const auto& [registry, state] : states.by_registry) {
        if (!is_new && !state->is_summoned()) continue;
        is_awaited = true;
        state->summon();
        if (is_late)
          profiler::Visit::get().send_stacks(*request, state.get(), state->stacks_from_outside());
      }
    } catch (const std::bad_alloc&) {
      // The tool says that the state didn't answer.
    }
    std::this_thread::sleep_for(request && is_awaited ? 20ms : 100ms);
  }
}

// Its address is the key, in the registry, of a userdata whose finalizer says that the state
// closes. That stays there, so that a later finalizer can't make another profiler.
constexpr char kSentinelKey = 0;

int state_closes(lua_State* L) {
  AgentProfiler* const profiler = find_profiler(L);
  if (profiler == nullptr) return 0;
  profiler->close();
  States& states = States::get();
  profiler::Lock lock(states.mutex);
  const auto closed = states.by_registry.extract(lua_topointer(L, LUA_REGISTRYINDEX));
  ++detail::changes;
  profiler::attach_point().agent_states = states.by_registry.size();
  lock.unlock();
  if (host.is_jit()) JitProfiler::start_waiting_state(L);
  return 0;
}

struct Preparation {
  lua_State* main = nullptr;  // Null if the state is closing.
};

// 5.1 names its main thread only to code that runs on it. Otherwise a thread that never runs stands
// in, and the true one is followed once it calls the profiler.
void push_main_thread(lua_State* L) {
  if (host.version > 501) return lua_rawgeti(L, LUA_REGISTRYINDEX, host.version == 505 ? 3 : 1);
  if (lua_pushthread(L) == 0) host.newthread(L);
}

int prepare_state(lua_State* L) {
  auto& preparation = *static_cast<Preparation*>(lua_touserdata(L, 1));
  void* const key = const_cast<char*>(&kSentinelKey);
  lua_pushlightuserdata(L, key);
  lua_rawget(L, LUA_REGISTRYINDEX);
  if (!lua_isnil(L, -1)) return 0;
  lua_pushlightuserdata(L, key);
  lua_newuserdatauv(L, 0, 0);
  const int sentinel = lua_gettop(L);
  lua_createtable(L, 1, 1);
  lua_pushcfunction(L, state_closes);
  lua_setfield(L, -2, "__gc");
  push_main_thread(L);
  lua_State* const main = lua_tothread(L, -1);
  lua_rawseti(L, sentinel + 1, 1);
  lua_settop(L, sentinel + 1);
  lua_setmetatable(L, sentinel);
  lua_rawset(L, LUA_REGISTRYINDEX);
  guard_debug_library(L);
  preparation.main = main;
  return 0;
}

}  // namespace

AgentProfiler* detail::look_up(const void* registry) {
  States& states = States::get();
  const profiler::Lock lock(states.mutex);
  const auto found = states.by_registry.find(registry);
  last_found = {registry, changes,
                found != states.by_registry.end() ? found->second.get() : nullptr};
  return last_found.profiler;
}

AgentProfiler& attach_profiler(lua_State* L) {
  if (AgentProfiler* const known = find_profiler(L)) return *known;
  Preparation preparation;
  if (!call_protected(L, prepare_state, &preparation)) throw std::bad_alloc();
  if (preparation.main == nullptr) throw introspection::Unservable("the state is being closed");
  std::unique_ptr<AgentProfiler> made;
  if (host.is_jit()) {
    made = std::make_unique<JitProfiler>(preparation.main);
  } else {
    made = std::make_unique<HookProfiler>(preparation.main);
  }
  AgentProfiler& profiler = *made;
  {
    States& states = States::get();
    const profiler::Lock lock(states.mutex);
    states.by_registry[lua_topointer(L, LUA_REGISTRYINDEX)] = std::move(made);
    ++detail::changes;
    profiler::attach_point().agent_states = states.by_registry.size();
  }
  profiler.session().join_process();
  listen_for_visitors();
  return profiler;
}

void listen_for_visitors() {
  std::atomic<bool>& is_listening = States::get().is_listening;
  if (!is_listening.exchange(true))
    is_listening = profiler::start_thread("perilune-attach", listen);
}

}  // namespace perilune::agent

namespace perilune::introspection {

StateProfiler* StateProfiler::find_from_any_thread(lua_State* L) {
  return agent::bind_to_any() == nullptr ? agent::find_profiler(L) : nullptr;
}

StateProfiler* StateProfiler::find(lua_State* L) {
  auto* const profiler = static_cast<agent::AgentProfiler*>(find_from_any_thread(L));
  if (profiler != nullptr) profiler->note_caller(L);
  return profiler;
}

StateProfiler& StateProfiler::of(lua_State* L) {
  if (const char* refusal = agent::bind_to_any()) throw Unservable(refusal);
  agent::AgentProfiler& profiler = agent::attach_profiler(L);
  profiler.note_caller(L);
  return profiler;
}

void raise_out_of_memory(lua_State* L) {
  lua_pushliteral(L, "not enough memory");
  lua_error(L);
  __builtin_unreachable();
}

profiler::Mode default_mode() { return profiler::Mode::Sample; }

}  // namespace perilune::introspection
