// Questions about a thread's stack that every Lua can answer.
#pragma once

#include <algorithm>
#include <utility>

#include "introspection/lua_api.h"

namespace perilune::agent {

// The fields of a `lua_Debug` that have moved between versions.
struct DebugFields {
  int current_line, first_line, last_line, upvalues;
  int parameters;  // -1 in 5.1, which doesn't tell.
};

inline DebugFields fields_of(const lua_Debug& frame) {
  const auto later = [](const auto& in) {
    return DebugFields{in.currentline, in.linedefined, in.lastlinedefined, in.nups, in.nparams};
  };
  if (host.version >= 504) return later(frame.in_54);
  if (host.version >= 502) return later(frame.in_52);
  const lua_Debug::First& in = frame.in_51;
  return {in.currentline, in.linedefined, in.lastlinedefined, in.nups, -1};
}

// This takes time in proportion to `level`.
inline bool has_level(lua_State* L, int level) {
  lua_Debug frame;
  return lua_getstack(L, level, &frame) != 0;
}

// Running, or waiting for a coroutine that it resumed.
inline bool is_active(lua_State* L) { return lua_status(L) == LUA_OK && has_level(L, 0); }

// In 5.1 there is a level for each tail call, so a count of them needs a bound.
constexpr int kMostLevels = 1 << 28;

inline int depth_of(lua_State* L) {
  int least = 0, most = 16;
  while (most < kMostLevels && has_level(L, most)) least = std::exchange(most, 4 * most) + 1;
  while (least < most) {
    const int middle = least + ((most - least) / 2);
    if (has_level(L, middle)) {
      least = middle + 1;
    } else {
      most = middle;
    }
  }
  return least;
}

// The coroutine that the C function on top of the stack runs, if it is like `coroutine.resume` or a
// function from `coroutine.wrap`. Otherwise null, or some other thread that it was given.
inline lua_State* coroutine_of_top_call(lua_State* L) {
  lua_Debug frame;
  if (lua_getstack(L, 0, &frame) == 0 || lua_checkstack(L, 3) == 0) return nullptr;
  const int top = lua_gettop(L);
  lua_State* thread = nullptr;
  if (lua_getinfo(L, "f", &frame) != 0 && lua_iscfunction(L, -1) != 0) {
    if (lua_getupvalue(L, -1, 1) != nullptr) thread = lua_tothread(L, -1);
    lua_settop(L, top);
    if (thread == nullptr && lua_getlocal(L, &frame, 1) != nullptr) thread = lua_tothread(L, -1);
  }
  lua_settop(L, top);
  return thread;
}

// Calls `function` with `context` as a light userdata, and drops any error. False if there was one.
inline bool call_protected(lua_State* L, lua_CFunction function, void* context) {
  if (lua_checkstack(L, 3) == 0) return false;
  if (host.version != 501) {
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, context);
  }
  const int status =
      host.version == 501 ? host.cpcall(L, function, context) : lua_pcall(L, 1, 0, 0);
  if (status != LUA_OK) lua_pop(L, 1);
  return status == LUA_OK;
}

}  // namespace perilune::agent
