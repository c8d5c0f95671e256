// The coroutine library. The interpreter switches between Lua coroutines itself; these functions
// serve calls from C, calls under a hook, and every error.

#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/coroutines.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

Thread& coroutine_argument(lua_State* L) {
  if (argument_at(L, 1).tag != Tag::Thread) argument_type_error(L, 1, "thread");
  return *stack_slot(L, 1).thread();
}

std::string_view status_name(lua_State* L, const Thread& coroutine) {
  if (&coroutine == &Thread::of(L)) return "running";
  if (coroutine.status != Status::Ok)
    return coroutine.status == Status::Yield ? "suspended" : "dead";
  if (coroutine.depth() > 0) return "normal";
  const bool has_body = coroutine.top != coroutine.frame->base;
  return has_body ? "suspended" : "dead";
}

int coroutine_create(lua_State* L) {
  if (!argument_at(L, 1).is_function()) argument_type_error(L, 1, "function");
  Thread& coroutine = Thread::of(lua_newthread(L));
  coroutine.push(stack_slot(L, 1));
  return 1;
}

int coroutine_resume(lua_State* L) {
  return resume_for_library(Thread::of(L), coroutine_argument(L), argument_count(L) - 1);
}

int resume_wrapped(lua_State* L) {
  const Value& wrapped = upvalue_at(L, 1);
  // Only the debug library can have put anything else there.
  if (wrapped.tag != Tag::Thread) library_error(L, "cannot resume dead coroutine");
  return resume_for_library(Thread::of(L), *wrapped.thread(), argument_count(L));
}

int coroutine_wrap(lua_State* L) {
  coroutine_create(L);
  lua_pushcclosure(L, resume_wrapped, 1);
  return 1;
}

int coroutine_yield(lua_State* L) { return lua_yield(L, argument_count(L)); }

int coroutine_close(lua_State* L) {
  Thread& coroutine = coroutine_argument(L);
  const std::string_view status = status_name(L, coroutine);
  if (status != "suspended" && status != "dead") {
    library_error(L, "cannot close a %s coroutine", status.data());
  }
  const bool clean = close_thread(coroutine) == Status::Ok;
  push_boolean(L, clean);
  return clean ? 1 : 1 + push_value(L, *--coroutine.top);
}

int coroutine_isyieldable(lua_State* L) {
  const Thread& asked = argument_count(L) == 0 ? Thread::of(L) : coroutine_argument(L);
  return push_boolean(L, asked.unyieldable_calls == 0);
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
