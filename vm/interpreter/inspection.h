// What the debug library and the C API can learn of functions, calls and their variables.
#pragma once

#include "runtime/vm.h"
#include "vm/abi/lua_abi.h"

namespace perilune {

// The call at a level of a thread's stack, where 0 is the running one; or null. The VM's own frames
// don't count.
Frame* call_at_level(const Thread& thread, std::int64_t level);

// A function, or one call of it.
struct Inspected {
  Value function;
  const Thread* thread = nullptr;
  const Frame* frame = nullptr;

  const Prototype* prototype() const {
    return function.tag == Tag::LuaFunction ? function.lua_function()->prototype : nullptr;
  }
};

// Fills the members of `record` that an option of `lua_getinfo` stands for; false if it is none.
bool describe(const Inspected& subject, char option, lua_Debug& record);
// The set of its lines that have code, or nil. Something else must keep the function alive.
void push_active_lines(Thread& thread, const Inspected& subject);

// All are null if there is no such variable.
struct Variable {
  const char* name = nullptr;
  Value* slot = nullptr;
  Object* owner = nullptr;  // for an upvalue

  void assign(Vm& vm, const Value& value) const {
    *slot = value;
    if (owner != nullptr) vm.collector.barrier(owner, value);
  }
};

// Variables are numbered as in the C API.
Variable find_local(const Thread& thread, const Frame& frame, int number);
Variable find_upvalue(const Value& function, int number);
// Null unless it is a Lua function that has one of that number.
const char* parameter_name(const Value& function, int number);
Upvalue** find_upvalue_slot(const Value& function, int number);

}  // namespace perilune
