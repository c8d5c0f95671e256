#include "vm/interpreter/errors.h"

#include <cstdarg>

#include "runtime/conversion.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/names.h"

namespace perilune {
namespace {

// " (local 'x')", or nothing. The text stays on the stack.
const char* push_origin(Thread& thread, const VariableName& origin) {
  if (origin.kind == nullptr) return "";
  return push_formatted(thread, " (%s '%s')", origin.kind, origin.name)->data();
}

[[noreturn]] void raise_about(Thread& thread, const Value& operand, const char* action,
                              const VariableName& origin) {
  const char* type = display_type(*thread.vm, operand);
  raise_message(thread, "attempt to %s a %s value%s", action, type, push_origin(thread, origin));
}

}  // namespace

const char* display_type(const Vm& vm, const Value& value) {
  if (value.is_table() || value.tag == Tag::Userdata) {
    const Value* name = vm.find_metamethod(value, Metamethod::Name);
    if (name != nullptr && name->is_string()) return name->string()->data();
  }
  return type_name(type_of(value));
}

void raise_error(Thread& thread) {
  Vm& vm = *thread.vm;
  vm.take_due_sample();
  if (vm.probes != nullptr) vm.probes->raised(*vm.thread);
  if (thread.error_handler != 0 && &thread == vm.thread) {
    thread.push(thread.top[-1]);
    thread.top[-2] = thread.stack[thread.error_handler];
    call_unnamed(thread, thread.top - 2, 1);
  }
  vm.error = *--thread.top;
  throw_error(vm, Status::RuntimeError);
}

void raise_message(Thread& thread, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const String* message = push_formatted_list(thread, format, arguments);
  va_end(arguments);
  if (thread.frame->is_lua()) {
    const Prototype& prototype = thread.frame->prototype();
    const SourceLabel source = label_of_source(prototype.source);
    push_formatted(thread, "%s:%d: %s", prototype.source != nullptr ? source.data() : "?",
                   prototype.line_of(thread.frame->pc), message->data());
    thread.top[-2] = thread.top[-1];
    --thread.top;
  }
  raise_error(thread);
}

void raise_handler_error(Thread& thread) {
  Vm& vm = *thread.vm;
  vm.error = Value::of(make_string(vm, "error in error handling"));
  throw_error(vm, Status::HandlerError);
}

void raise_type_error(Thread& thread, const Value& operand, const char* action) {
  raise_about(thread, operand, action, name_of_operand(*thread.frame, operand));
}

void raise_call_error(Thread& thread, const Value& callee) {
  raise_about(thread, callee, "call", name_of_callee(*thread.frame));
}

void raise_arithmetic_error(Thread& thread, Metamethod operation, const Value& left,
                            const Value& right) {
  const bool bitwise = operation == Metamethod::BitNot ||
                       (operation >= Metamethod::BitAnd && operation <= Metamethod::ShiftRight);
  if (!left.is_number() || !right.is_number()) {
    raise_type_error(thread, left.is_number() ? right : left,
                     bitwise ? "perform bitwise operation on" : "perform arithmetic on");
  }
  if (operation == Metamethod::FloorDivide) raise_message(thread, "attempt to divide by zero");
  if (operation == Metamethod::Modulo) raise_message(thread, "attempt to perform 'n%%0'");
  const Value& inexact = exact_integer(left).has_value() ? right : left;
  raise_message(thread, "number%s has no integer representation",
                push_origin(thread, name_of_operand(*thread.frame, inexact)));
}

void raise_order_error(Thread& thread, const Value& left, const Value& right) {
  const char* left_type = display_type(*thread.vm, left);
  const char* right_type = display_type(*thread.vm, right);
  if (std::strcmp(left_type, right_type) == 0) {
    raise_message(thread, "attempt to compare two %s values", left_type);
  }
  raise_message(thread, "attempt to compare %s with %s", left_type, right_type);
}

}  // namespace perilune
