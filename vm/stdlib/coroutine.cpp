// The coroutine library. The interpreter switches between Lua coroutines itself; these functions
// serve calls from C, calls under a hook, and every error.

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

lua_State* coroutine_argument(lua_State* L) {
  lua_State* coroutine = lua_tothread(L, 1);
  if (coroutine == nullptr) argument_type_error(L, 1, "thread");
  return coroutine;
}

std::string_view status_name(lua_State* L, lua_State* coroutine) {
  if (coroutine == L) return "running";
  if (lua_status(coroutine) == LUA_YIELD) return "suspended";
  if (lua_status(coroutine) != LUA_OK) return "dead";
  lua_Debug call;
  if (lua_getstack(coroutine, 0, &call) != 0) return "normal";
  return lua_gettop(coroutine) > 0 ? "suspended" : "dead";
}

constexpr int kResumeFailed = -1;

// Replaces the top `arguments` values with what the coroutine yields or returns, and gives their
// count. On failure, the error is on top of the stack.
int resume_with_arguments(lua_State* L, lua_State* coroutine, int arguments) {
  if (!make_stack_room(L, coroutine, arguments)) {
    push_string(L, "too many arguments to resume");
    return kResumeFailed;
  }
  lua_xmove(L, coroutine, arguments);
  int results = 0;
  if (lua_resume(coroutine, L, arguments, &results) > LUA_YIELD) {
    lua_xmove(coroutine, L, 1);
    return kResumeFailed;
  }
  if (lua_checkstack(L, results + 1) == 0) {
    lua_pop(coroutine, results);
    if (Thread::of(L).can_grow_by(results + 1)) allocation_failed(L);
    push_string(L, "too many results to resume");
    return kResumeFailed;
  }
  lua_xmove(coroutine, L, results);
  return results;
}

int coroutine_create(lua_State* L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_State* coroutine = lua_newthread(L);
  lua_pushvalue(L, 1);
  lua_xmove(L, coroutine, 1);
  return 1;
}

int coroutine_resume(lua_State* L) {
  const int results = resume_with_arguments(L, coroutine_argument(L), argument_count(L) - 1);
  const int values = results == kResumeFailed ? 1 : results;
  push_boolean(L, results != kResumeFailed);
  lua_insert(L, -values - 1);
  return values + 1;
}

int resume_wrapped(lua_State* L) {
  lua_State* coroutine = lua_tothread(L, lua_upvalueindex(1));
  const int results = resume_with_arguments(L, coroutine, argument_count(L));
  if (results != kResumeFailed) return results;
  int status = lua_status(coroutine);
  if (status > LUA_YIELD) {
    status = lua_closethread(coroutine, L);
    lua_xmove(coroutine, L, 1);
  }
  if (status != LUA_ERRMEM && lua_type(L, -1) == LUA_TSTRING) {
    luaL_where(L, 1);
    lua_insert(L, -2);
    lua_concat(L, 2);
  }
  raise_top(L);
}

int coroutine_wrap(lua_State* L) {
  coroutine_create(L);
  lua_pushcclosure(L, resume_wrapped, 1);
  return 1;
}

int coroutine_yield(lua_State* L) { return lua_yield(L, argument_count(L)); }

int coroutine_close(lua_State* L) {
  lua_State* coroutine = coroutine_argument(L);
  const std::string_view status = status_name(L, coroutine);
  if (status != "suspended" && status != "dead") {
    library_error(L, "cannot close a %s coroutine", status.data());
  }
  if (lua_closethread(coroutine, L) == LUA_OK) return push_boolean(L, true);
  push_boolean(L, false);
  lua_xmove(coroutine, L, 1);
  return 2;
}

int coroutine_isyieldable(lua_State* L) {
  return push_boolean(L, lua_isyieldable(argument_count(L) == 0 ? L : coroutine_argument(L)) != 0);
}

int coroutine_running(lua_State* L) {
  const bool is_main = lua_pushthread(L) != 0;
  return 1 + push_boolean(L, is_main);
}

int coroutine_status(lua_State* L) { return push_string(L, status_name(L, coroutine_argument(L))); }

constexpr luaL_Reg kCoroutineFunctions[] = {
    {"close", coroutine_close},   {"create", coroutine_create},
    {"resume", coroutine_resume}, {"isyieldable", coroutine_isyieldable},
    {"status", coroutine_status}, {"running", coroutine_running},
    {"wrap", coroutine_wrap},     {"yield", coroutine_yield},
};

}  // namespace
}  // namespace perilune

int luaopen_coroutine(lua_State* L) {
  using namespace perilune;
  record_intrinsics(L, {{Intrinsic::CoroutineResume, coroutine_resume},
                        {Intrinsic::CoroutineYield, coroutine_yield},
                        {Intrinsic::CoroutineWrapped, resume_wrapped}});
  return push_module(L, kCoroutineFunctions);
}
