#include "vm/stdlib/lazy.h"

#include "vm/auxlib/stack_access.h"

namespace perilune {
namespace {

// Unforced: the body, and the last thread that began to run it, if any.
// Forced: a table of the results, and their count.
constexpr int kThunkContent = lua_upvalueindex(1);
constexpr int kThunkProgress = lua_upvalueindex(2);

// Whether `thread` is inside an earlier call of the running thunk.
bool is_forcing(lua_State* L, lua_State* forcer) {
  const Frame* current = Thread::of(L).frame;
  const Thread& thread = Thread::of(forcer);
  if (thread.status > Status::Yield) return false;  // it died, and kept its frames
  for (const Frame* frame = thread.frame; frame != thread.frames; --frame) {
    if (frame == current || !frame->is_function()) continue;
    if (raw_equal(frame->function(), current->function())) return true;
  }
  return false;
}

int keep_thunk_results(lua_State* L, int /*status*/, lua_KContext /*context*/) {
  const int count = lua_gettop(L);
  luaL_checkstack(L, 2, "too many results");
  lua_createtable(L, count, 0);
  for (int result = 1; result <= count; ++result) {
    lua_pushvalue(L, result);
    lua_rawseti(L, -2, result);
  }
  lua_replace(L, kThunkContent);
  lua_pushinteger(L, count);
  lua_replace(L, kThunkProgress);
  return count;
}

int push_kept_results(lua_State* L) {
  const auto count = static_cast<int>(lua_tointeger(L, kThunkProgress));
  luaL_checkstack(L, count, "too many results");
  for (int result = 1; result <= count; ++result) lua_rawgeti(L, kThunkContent, result);
  return count;
}

int force_thunk(lua_State* L) {
  if (lua_istable(L, kThunkContent)) return push_kept_results(L);
  if (lua_State* thread = lua_tothread(L, kThunkProgress); thread && is_forcing(L, thread)) {
    library_error(L, lua_status(thread) == LUA_YIELD
                         ? "thunk is being forced by a suspended coroutine"
                         : "thunk forces itself");
  }
  lua_settop(L, 0);
  lua_pushthread(L);
  lua_replace(L, kThunkProgress);
  lua_pushvalue(L, kThunkContent);
  const Thread& thread = Thread::of(L);
  if (thread.vm->counts_calls()) thread.vm->probes->thunk_forced(thread.top[-1]);
  lua_callk(L, 0, LUA_MULTRET, 0, keep_thunk_results);
  return keep_thunk_results(L, LUA_OK, 0);
}

int make_thunk(lua_State* L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_pushnil(L);
  lua_pushcclosure(L, force_thunk, 2);
  return 1;
}

}  // namespace

int open_lazy(lua_State* L) {
  lua_pushcfunction(L, make_thunk);
  return 1;
}

}  // namespace perilune
