// The general interpreter: executes any one base instruction, whatever its operands.
//
// It is the definition of what instructions do. The handlers are shortcuts for common cases: each
// comes here, having changed nothing, when its case doesn't apply.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Records in the running Lua frame that it is at `pc`, as anything that it calls out to expects.
inline void synchronise(Thread& thread, Instruction* pc, Opcode op,
                        const BaseInstruction& instruction) {
  thread.frame->pc = pc;
  const bool takes_list = op == Opcode::Call || op == Opcode::TailCall || op == Opcode::Return ||
                          op == Opcode::InitList;
  if (!takes_list || instruction.b != kMultiple) thread.top = thread.frame->base + instruction.live;
}

inline void synchronise(Thread& thread, Instruction* pc) {
  const BaseInstruction instruction = thread.frame->prototype().base_of(pc);
  synchronise(thread, pc, instruction.op, instruction);
}

// Both return the next instruction, as in vm/interpreter/calls.h.
Instruction* execute_general(Thread& thread, Instruction* pc);
// Completes the running frame's instruction, now that its metamethod has returned.
Instruction* finish_instruction(Thread& thread);

}  // namespace perilune
