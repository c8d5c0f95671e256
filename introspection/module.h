// The `perilune.profiler` module, and what its parts share.
#pragma once

#include "introspection/lua_api.h"
#include "introspection/state_profiler.h"

namespace perilune::introspection {

// Each pushes its module. A collector's `luaopen_` functions call them.
void push_profiler_module(lua_State* L);
void push_capture_module(lua_State* L);

// Profiles leave these out.
bool is_module_function(lua_CFunction function);

inline StateProfiler* running_profiler(lua_State* L) {
  StateProfiler* state = StateProfiler::find(L);
  return state != nullptr && state->profiler().running() ? state : nullptr;
}

namespace detail {
// Calls `push(L, context)` in protected mode, without hooks or finalizers. Returns its number of
// results, or -1 with an error on the stack.
int push_protected(lua_State* L, int (*push)(lua_State*, const void*), const void* context);
[[noreturn]] void raise_failure(lua_State* L, bool out_of_memory);
}  // namespace detail

// The body of a module function that uses C++ objects. `compute(state)` may throw `bad_alloc` but
// not raise; `push(L, result)` may raise but not own anything, and has a stack of its own. Neither
// shows in the profile.
template <typename Compute, typename Push>
int answer(lua_State* L, Compute compute, Push push) {
  int results = -1;
  bool out_of_memory = false;
  const char* refusal = nullptr;
  try {
    StateProfiler& state = StateProfiler::of(L);
    state.session().follow_process();
    const profiler::Profiler::OwnWork own_work(state.profiler());
    const auto result = compute(state);
    const auto push_result = [&](lua_State* L) { return push(L, result); };
    results = detail::push_protected(
        L,
        [](lua_State* L, const void* context) {
          return (*static_cast<const decltype(push_result)*>(context))(L);
        },
        &push_result);
  } catch (const std::bad_alloc&) {
    out_of_memory = true;
  } catch (const Unservable& unservable) {
    refusal = unservable.reason;
  }
  if (refusal != nullptr) lua_pushstring(L, refusal);
  if (results < 0) detail::raise_failure(L, out_of_memory);
  return results;
}

// For `push`. True, or nil and the message.
int push_outcome(lua_State* L, const absl::Status& status);
// For `push`. Raises the message, at the line that called the module.
[[noreturn]] void raise_status(lua_State* L, const absl::Status& status);

// In module_reports.cpp.
int module_report(lua_State* L);
int module_flame_tree(lua_State* L);
int module_folded(lua_State* L);
int module_events(lua_State* L);

// In module_metrics.cpp.
int module_metric(lua_State* L);
int module_metric_unit(lua_State* L);
int module_frame_mark(lua_State* L);
int module_last_frame(lua_State* L);
int module_flush(lua_State* L);

// In capture_module.cpp.
bool is_capture_function(lua_CFunction function);

// In module_zones.cpp. The first makes the function `zone`.
void push_zone_function(lua_State* L);
bool is_zone_function(lua_CFunction function);

}  // namespace perilune::introspection
