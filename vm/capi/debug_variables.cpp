// The C API: the locals of frames and the upvalues of functions.

#include "vm/capi/slots.h"
#include "vm/interpreter/frame_reference.h"
#include "vm/interpreter/inspection.h"

using namespace perilune;
using namespace perilune::capi;

namespace {

Variable referred_local(Thread& thread, const lua_Debug& record, int number) {
  const auto [owner, frame] = referred_frame(thread, record);
  return find_local(owner, frame, number);
}

const char* push_variable(Thread& thread, const Variable& variable) {
  if (variable.name != nullptr) thread.push(*variable.slot);
  return variable.name;
}

const char* pop_into_variable(Thread& thread, const Variable& variable) {
  if (variable.name != nullptr) variable.assign(*thread.vm, *--thread.top);
  return variable.name;
}

}  // namespace

const char* lua_getlocal(lua_State* L, const lua_Debug* ar, int n) {
  Thread& thread = Thread::of(L);
  if (ar == nullptr) return parameter_name(thread.top[-1], n);
  return push_variable(thread, referred_local(thread, *ar, n));
}

const char* lua_setlocal(lua_State* L, const lua_Debug* ar, int n) {
  Thread& thread = Thread::of(L);
  return pop_into_variable(thread, referred_local(thread, *ar, n));
}

const char* lua_getupvalue(lua_State* L, int funcindex, int n) {
  return push_variable(Thread::of(L), find_upvalue(value_at(L, funcindex), n));
}

const char* lua_setupvalue(lua_State* L, int funcindex, int n) {
  return pop_into_variable(Thread::of(L), find_upvalue(value_at(L, funcindex), n));
}

void* lua_upvalueid(lua_State* L, int fidx, int n) {
  const Value& function = value_at(L, fidx);
  const Variable upvalue = find_upvalue(function, n);
  return function.tag == Tag::LuaFunction ? static_cast<void*>(upvalue.owner) : upvalue.slot;
}

void lua_upvaluejoin(lua_State* L, int fidx1, int n1, int fidx2, int n2) {
  const Value& function = value_at(L, fidx1);
  Upvalue* shared = *find_upvalue_slot(value_at(L, fidx2), n2);
  *find_upvalue_slot(function, n1) = shared;
  Thread::of(L).vm->collector.barrier(function.object(), shared);
}
