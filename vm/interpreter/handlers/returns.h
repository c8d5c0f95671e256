// Ops that return. The results start at register `a`, and `b` is as for a call's arguments.
#pragma once

#include "vm/interpreter/handlers/calls.h"

namespace perilune::ops {

// Pops the frame, whose results are in place and end at `top`.
[[gnu::always_inline]] inline Instruction* go_on_in_caller(Vm& vm, Instruction* pc, Value* base) {
  const Frame* caller = --vm.thread->frame;
  pc = caller->pc;
  base = caller->base;
  PERILUNE_NEXT(Dispatch);
}

PERILUNE_SLOW_PATH trace_and_go_on(Vm& vm, Instruction* pc, Value* base) {
  trace_exit(*vm.thread);
  PERILUNE_GOTO(go_on_in_caller);
}

template <ProbeLevel kLevel>
[[gnu::always_inline]] inline Instruction* leave_function(Vm& vm, Instruction* pc, Value* base) {
  if constexpr (kLevel == ProbeLevel::Trace) {
    if (!trace_exit_quickly(vm, *vm.thread)) [[unlikely]] {
      // Neither is needed, so neither has to be kept.
      pc = nullptr;
      base = nullptr;
      PERILUNE_GOTO(trace_and_go_on);
    }
  }
  PERILUNE_GOTO(go_on_in_caller);
}

PERILUNE_SLOW_PATH finish_and_go_on(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  thread.frame->pc = pc;
  Value* first = &RegisterA::at(pc, base);
  thread.top = arguments_end(thread, pc, first - 1);
  pc = finish_call(thread, first, static_cast<int>(thread.top - first));
  PERILUNE_GOTO(resume_at);
}

template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH return_from_metamethod(Vm& vm, Instruction* pc, Value* base) {
  const Frame* frame = vm.thread->frame;
  if ((frame->returns & Frame::kGivesOperand) == 0 || pc->b == 0 || pc->b == kOpenArguments) {
    PERILUNE_GOTO(finish_and_go_on);
  }
  RegisterA::at(frame[-1].pc, frame[-1].base) = RegisterA::at(pc, base);
  PERILUNE_GOTO(leave_function<kLevel>);
}

template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH return_list(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  Frame& frame = *thread.frame;
  if ((frame.returns & Frame::kIsMetamethod) != 0) PERILUNE_GOTO(return_from_metamethod<kLevel>);
  Value* first = &RegisterA::at(pc, base);
  const auto count = static_cast<int>(arguments_end(thread, pc, first - 1) - first);
  thread.top = move_results(frame.origin(), first, count, frame.wanted());
  PERILUNE_GOTO(leave_function<kLevel>);
}

template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH close_and_return(Vm& vm, Instruction* pc, Value* base) {
  if (vm.thread->has_to_close(base)) PERILUNE_GOTO(general);
  vm.thread->close_upvalues(base);
  PERILUNE_GOTO(return_list<kLevel>);
}

// For a caller that wants a fixed number, which is more than the one or none that it gets.
template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH return_too_few(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  if (thread.frame->returns > Frame::kCountMask) PERILUNE_GOTO(return_list<kLevel>);
  Value* const end = base - 1 + thread.frame->wanted();
  Value* slot = base - 1;
  if (pc->b != 0) *slot++ = RegisterA::at(pc, base);
  while (slot != end) slot++->set_nil();
  thread.top = end;
  PERILUNE_GOTO(leave_function<kLevel>);
}

// `kCount` is 0, 1, or kMultiple for any other number of results.
template <int kCount, bool kMayClose>
struct Return : ProbedAt<ProbeLevel::Trace> {
  PERILUNE_OP {
    constexpr ProbeLevel kLevel = Then::kLevel;
    Thread& thread = *vm.thread;
    if (kMayClose && (thread.has_open_upvalues(base) || thread.has_to_close(base))) {
      PERILUNE_GOTO(close_and_return<kLevel>);
    }
    if constexpr (kCount == kMultiple) {
      // One value of several, or of a tail-called native function's, is what most callers want.
      const Value* first = &RegisterA::at(pc, base);
      if (thread.frame->returns != Frame::wanting(1) ||
          (pc->b == kOpenArguments && thread.top == first)) {
        PERILUNE_GOTO(return_list<kLevel>);
      }
    } else if (thread.frame->returns > Frame::wanting(kCount)) [[unlikely]] {
      PERILUNE_GOTO(return_too_few<kLevel>);
    }
    if constexpr (kCount != 0) base[-1] = RegisterA::at(pc, base);
    // The caller wants all the results, none or one, and only `wanting(0)` is odd.
    thread.top = base - (kCount == 0 ? 1 : thread.frame->returns & 1);
    PERILUNE_GOTO(leave_function<kLevel>);
  }
};

}  // namespace perilune::ops
