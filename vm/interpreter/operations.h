// Lua's operations with their metamethods, for the interpreter and for C code.
//
// Each `begin_` function does what it can without calling anything. If a metamethod has to be
// called, it pushes that and its arguments and returns the function's slot; otherwise null. The
// interpreter then makes the call without using the C stack, and the plain functions below make it
// directly. Operands are taken by address, so that an error can name them.
#pragma once

#include "runtime/vm.h"

namespace perilune {

Value* begin_get(Thread& thread, const Value& object, const Value& key, Value& result);
Value* begin_set(Thread& thread, const Value& object, const Value& key, const Value& value,
                 KeyOrigin origin);
// A unary operator takes its operand twice.
Value* begin_arithmetic(Thread& thread, Metamethod operation, const Value& left, const Value& right,
                        Value& result);
Value* begin_length(Thread& thread, const Value& object, Value& result);
// `relation` is Equal, Less or LessEqual. With a metamethod, `result` says whether its answer
// counts as it is, or negated.
Value* begin_compare(Thread& thread, Metamethod relation, const Value& left, const Value& right,
                     bool& result);
// Joins the values from `first` to `top`, from the right, until only `first` is left. The result
// of a metamethod goes to `absorb_concat_result`, and then this is called again.
Value* begin_concat(Thread& thread, Value* first);
inline void absorb_concat_result(Thread& thread) {
  thread.top[-3] = thread.top[-1];
  thread.top -= 2;
}
// Joins strings and numbers; null if there is anything else among them.
String* join_strings(Vm& vm, const Value* first, const Value* last);

// Raises for a nil or NaN key.
void raw_set(Thread& thread, Table& table, const Value& key, const Value& value,
             KeyOrigin origin = KeyOrigin::Computed);

// Nothing keeps the results alive until they are stored.
Value get_index(Thread& thread, const Value& object, const Value& key);
void set_index(Thread& thread, const Value& object, const Value& key, const Value& value,
               KeyOrigin origin = KeyOrigin::Computed);
Value arithmetic(Thread& thread, Metamethod operation, const Value& left, const Value& right);
Value length_of(Thread& thread, const Value& object);
bool compare(Thread& thread, Metamethod relation, const Value& left, const Value& right);
// Replaces the top `count` values, at least one.
void concat(Thread& thread, int count);

}  // namespace perilune
