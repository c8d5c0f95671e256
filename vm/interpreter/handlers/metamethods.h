// Shortcuts from an op to its metamethod, for when it is known that one is to be called.
#pragma once

#include "vm/interpreter/calls.h"
#include "vm/interpreter/handlers/handler.h"

namespace perilune::ops {

// For a metamethod whose result goes to register `a`.
inline constexpr std::uint32_t kReturnsOperand =
    Frame::wanting(1) | Frame::kIsMetamethod | Frame::kGivesOperand;

// Returns the next instruction.
template <typename... Arguments>
[[gnu::always_inline]] inline Instruction* call_metamethod(Vm& vm, Instruction* pc, Value* base,
                                                           std::uint32_t returns,
                                                           const Value& function,
                                                           const Arguments&... arguments) {
  Thread& thread = *vm.thread;
  thread.frame->pc = pc;
  Value* const slot = base + base[-1].lua_function()->prototype->base_of(pc).live;
  Value* top = slot;
  *top++ = function;
  ((*top++ = arguments), ...);
  thread.top = top;
  return start_call(thread, slot, returns);
}

// The metamethod, if it is a function and the operand is a table or userdata; or else null.
inline const Value* find_function(const Vm& vm, const Value& operand, Metamethod which) {
  if (!operand.is_table() && operand.tag != Tag::Userdata) return nullptr;
  const Value* found = vm.find_metamethod(operand, which);
  return found != nullptr && found->is_function() ? found : nullptr;
}

// The object doesn't have the key itself.
template <typename Object, typename Key>
PERILUNE_SLOW_PATH get_by_metamethod(Vm& vm, Instruction* pc, Value* base) {
  const Value& object = Object::at(pc, base);
  const Value* function = find_function(vm, object, Metamethod::Index);
  if (function == nullptr) PERILUNE_GOTO(general);
  pc = call_metamethod(vm, pc, base, kReturnsOperand, *function, object, Key::at(pc, base));
  PERILUNE_GOTO(resume_at);
}

// Likewise.
template <typename Object, typename Key, typename Source>
PERILUNE_SLOW_PATH set_by_metamethod(Vm& vm, Instruction* pc, Value* base) {
  const Value& object = Object::at(pc, base);
  const Value* function = find_function(vm, object, Metamethod::NewIndex);
  if (function == nullptr) PERILUNE_GOTO(general);
  pc = call_metamethod(vm, pc, base, Frame::wanting(0), *function, object, Key::at(pc, base),
                       Source::at(pc, base));
  PERILUNE_GOTO(resume_at);
}

// The operands come from the base instruction, as an op may have swapped or converted them.
PERILUNE_SLOW_PATH operate_by_metamethod(Vm& vm, Instruction* pc, Value* base) {
  const Prototype& prototype = *base[-1].lua_function()->prototype;
  const BaseInstruction instruction = prototype.base_of(pc);
  const Value& left = prototype.operand(base, instruction.b);
  const Value& right =
      instruction.op >= Opcode::Negate ? left : prototype.operand(base, instruction.c);
  const Metamethod which = instruction.op == Opcode::Length
                               ? Metamethod::Length
                               : metamethod_of_operator(instruction.op);
  const Value* function = find_function(vm, left.is_number() ? right : left, which);
  if (function == nullptr || vm.type_metatables[static_cast<int>(Type::Number)] != nullptr) {
    PERILUNE_GOTO(general);
  }
  pc = call_metamethod(vm, pc, base, kReturnsOperand, *function, left, right);
  PERILUNE_GOTO(resume_at);
}

}  // namespace perilune::ops
