// Raising runtime errors, worded as stock Lua words them, since programs match on the words.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Raises the value on top of the stack, after the thread's message handler has had it.
[[noreturn]] void raise_error(Thread& thread);
// The format is that of `lua_pushfstring`. In a Lua function the message starts with the position.
[[noreturn]] void raise_message(Thread& thread, const char* format, ...);
// For when a message handler has itself run out of room.
[[noreturn]] void raise_handler_error(Thread& thread);

// An operand that is still in its register, constant or upvalue is named in the message.
[[noreturn]] void raise_type_error(Thread& thread, const Value& operand, const char* action);
[[noreturn]] void raise_call_error(Thread& thread, const Value& callee);
[[noreturn]] void raise_arithmetic_error(Thread& thread, Metamethod operation, const Value& left,
                                         const Value& right);
[[noreturn]] void raise_order_error(Thread& thread, const Value& left, const Value& right);

// The `__name` of a table or userdata, or else the name of its type.
const char* display_type(const Vm& vm, const Value& value);

}  // namespace perilune
