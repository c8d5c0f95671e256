// Running instructions: the interpreter as the rest of the VM sees it.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Instructions of no function, for going on in a frame that is not Lua's. Passing through the
// interpreter instead of calling onward keeps the C stack flat.
enum class Pseudo : std::uint8_t {
  ReturnToNative,
  ProtectedCall,
  Resume,
  Yield,
  ContinueCoroutine
};
inline constexpr int kPseudoCount = static_cast<int>(Pseudo::ContinueCoroutine) + 1;

// A native frame's `pc` is the first, so that a return goes on at the second. Their ops are the
// first in the handler tables, and they are never written to.
inline constexpr Instruction kPseudoInstructions[kPseudoCount + 1] = {
    {0, 0, {}, 0}, {0, 0, {}, 0}, {1, 0, {}, 0}, {2, 0, {}, 0}, {3, 0, {}, 0}, {4, 0, {}, 0}};

inline Instruction* pseudo_instruction(Pseudo which) {
  return const_cast<Instruction*>(&kPseudoInstructions[static_cast<int>(which) + 1]);
}

// Gives a new VM its handlers.
void install_handlers(Vm& vm);

// Executes from `pc`, in the running frame, until the innermost entry is done. Where handlers call
// each other, the first returns only then.
inline void run(Vm& vm, Instruction* pc) {
  while (pc != nullptr) {
    pc = vm.handlers.load(std::memory_order_relaxed)[pc->op](vm, pc, vm.thread->frame->base);
  }
}

// Has the function add to `counts` while the VM counts lines. Null undoes that.
void set_counts(Prototype& prototype, InstructionCounts* counts);

// Derives the executed instructions of a prototype whose other parts are complete.
void translate(Vm& vm, Prototype& prototype);

}  // namespace perilune
