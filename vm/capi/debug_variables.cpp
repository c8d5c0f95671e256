// The C API: the locals of frames and the upvalues of functions.

#include "vm/capi/slots.h"
#include "vm/interpreter/construction.h"
#include "vm/interpreter/frame_reference.h"

using namespace perilune;
using namespace perilune::capi;

namespace {

// All are null if there is no such variable.
struct Variable {
  const char* name = nullptr;
  Value* slot = nullptr;
  Object* owner = nullptr;  // for an upvalue
};

const char* local_name(const Prototype& prototype, std::uint32_t instruction, int number) {
  const LocalInfo* local = number > 0 ? prototype.find_local(instruction, number - 1) : nullptr;
  return local != nullptr && local->name != nullptr ? local->name->data() : nullptr;
}

Variable find_local(const ReferredFrame& referred, int number) {
  const auto& [thread, frame] = referred;
  if (frame.is_lua()) {
    const Prototype& prototype = frame.prototype();
    if (number < 0) {
      if (!prototype.is_vararg || -std::int64_t{number} > frame.vararg_count) return {};
      return {"(vararg)", const_cast<Value*>(varargs_of(frame)) - number - 1};
    }
    if (const char* name = local_name(prototype, prototype.index_of(frame.pc), number)) {
      return {name, frame.base + number - 1};
    }
  }
  const Value* end = &frame == thread.frame ? thread.top : (&frame)[1].origin();
  if (number <= 0 || number > end - frame.base) return {};
  return {frame.is_lua() ? "(temporary)" : "(C temporary)", frame.base + number - 1};
}

Upvalue** find_upvalue_slot(const Value& function, int number) {
  if (function.tag != Tag::LuaFunction) return nullptr;
  const std::span<Upvalue*> upvalues = function.lua_function()->upvalues();
  return number >= 1 && number <= std::ssize(upvalues) ? &upvalues[number - 1] : nullptr;
}

Variable find_upvalue(const Value& function, int number) {
  if (Upvalue** upvalue = find_upvalue_slot(function, number)) {
    const String* name = function.lua_function()->prototype->upvalues[number - 1].name;
    return {name != nullptr ? name->data() : "(no name)", (*upvalue)->location, *upvalue};
  }
  if (function.tag != Tag::NativeClosure) return {};
  const std::span<Value> upvalues = function.native_closure()->upvalues();
  if (number < 1 || number > std::ssize(upvalues)) return {};
  return {"", &upvalues[number - 1], function.object()};
}

const char* push_variable(Thread& thread, const Variable& variable) {
  if (variable.name != nullptr) thread.push(*variable.slot);
  return variable.name;
}

const char* pop_into_variable(Thread& thread, const Variable& variable) {
  if (variable.name != nullptr) *variable.slot = *--thread.top;
  if (variable.owner != nullptr) thread.vm->collector.barrier(variable.owner, *variable.slot);
  return variable.name;
}

}  // namespace

const char* lua_getlocal(lua_State* L, const lua_Debug* ar, int n) {
  Thread& thread = Thread::of(L);
  if (ar != nullptr) return push_variable(thread, find_local(referred_frame(thread, *ar), n));
  const Value& function = thread.top[-1];
  if (function.tag != Tag::LuaFunction) return nullptr;
  const Prototype& prototype = *function.lua_function()->prototype;
  return n <= prototype.parameter_count ? local_name(prototype, 0, n) : nullptr;
}

const char* lua_setlocal(lua_State* L, const lua_Debug* ar, int n) {
  Thread& thread = Thread::of(L);
  return pop_into_variable(thread, find_local(referred_frame(thread, *ar), n));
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
