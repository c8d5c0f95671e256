// The ops of the pseudo-instructions, and the call of a function that leads to one.
#pragma once

#include "vm/interpreter/control.h"
#include "vm/interpreter/coroutines.h"
#include "vm/interpreter/handlers/calls.h"
#include "vm/interpreter/protection.h"

namespace perilune::ops {

struct ReturnToNative {
  PERILUNE_OP {
    Thread& thread = *vm.thread;
    const Entry& entry = *vm.entry;
    if (entry.depth == thread.depth() && entry.thread == &thread &&
        entry.kind == Entry::Kind::Call) {
      return nullptr;
    }
    pc = return_to_native(thread);
    PERILUNE_GOTO(resume_at);
  }
};

// An entry pays for `setjmp` only once something in it needs errors or yields caught.
template <Instruction* (*kStart)(Thread&), bool kNeedsCatching>
struct Control {
  PERILUNE_OP {
    if (kNeedsCatching && !vm.entry->catches) [[unlikely]]
      return run_catching(vm, pc);
    pc = kStart(*vm.thread);
    PERILUNE_GOTO(resume_at);
  }
};

struct CallControl : Counted {
  PERILUNE_OP {
    constexpr ProbeLevel kLevel = Then::kLevel;
    Thread& thread = *vm.thread;
    Value* callee = &RegisterA::at(pc, base);
    const NativeFunction function = callee->is_native() ? native_function_of(*callee) : nullptr;
    Instruction* control = function != nullptr ? control_instruction(vm, function) : nullptr;
    if (control == nullptr) [[unlikely]]
      PERILUNE_GOTO(rewrite_call_site);
    Value* end = arguments_end(thread, pc, callee);
    if (kLevel == ProbeLevel::Trace || end + kNativeSlots > thread.stack_limit ||
        thread.frame + 1 == thread.frames_end) [[unlikely]]
      PERILUNE_GOTO(general);
    if (lacks_counter<kLevel>(pc, identity_of(*callee))) [[unlikely]]
      PERILUNE_GOTO(find_counter<false>);
    count_call<kLevel>(pc);
    thread.top = end;
    thread.frame->pc = pc;
    push_native_frame(thread, callee + 1, pc->c);
    pc = control;
    PERILUNE_GOTO(Dispatch::run);
  }
};

}  // namespace perilune::ops
