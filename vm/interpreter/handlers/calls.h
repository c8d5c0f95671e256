// Ops that call.
//
// The callee is in register `a`, with `b` bytes of arguments after it, or kOpenArguments. `c` is
// the frame's `returns`, and the payload caches a CallCounter. A site that finds a native function
// rewrites its op for that function, and back if it finds another kind.
#pragma once

#include "vm/interpreter/calls.h"
#include "vm/interpreter/construction.h"
#include "vm/interpreter/dispatch.h"
#include "vm/interpreter/handlers/handler.h"
#include "vm/interpreter/tracing.h"

namespace perilune::ops {

// The arguments end at the thread's `top`.
inline constexpr std::uint16_t kOpenArguments = UINT16_MAX;

// The op for a call site of the running function, given its callee, which is a function.
std::uint16_t choose_call_op(Vm& vm, const Instruction* pc, const Value& callee);

inline Value* arguments_end(const Thread& thread, const Instruction* pc, Value* callee) {
  return pc->b == kOpenArguments ? thread.top : offset_by(callee + 1, pc->b);
}

// Caches the counter for this callee, and tries again.
template <bool kTail, int kCalleeOffset = 0>
PERILUNE_SLOW_PATH find_counter(Vm& vm, Instruction* pc, Value* base) {
  Frame* caller = vm.thread->frame;
  caller->pc = pc;
  if (vm.probes == nullptr) PERILUNE_GOTO(general);
  const Value& callee = (&RegisterA::at(pc, base))[kCalleeOffset];
  profiler::CallCounter& counter = vm.probes->call_counter(caller, callee, kTail);
  // A profiler that is out of memory may give a stand-in.
  if (counter.key != identity_of(callee)) PERILUNE_GOTO(general);
  pc->payload = reinterpret_cast<std::uintptr_t>(&counter);
  PERILUNE_GOTO(Dispatch::run);
}

template <ProbeLevel kLevel>
bool lacks_counter(const Instruction* pc, std::uint64_t identity) {
  return kLevel >= ProbeLevel::Count && pc->pointer<profiler::CallCounter>()->key != identity;
}

template <ProbeLevel kLevel>
void count_call(const Instruction* pc) {
  if constexpr (kLevel >= ProbeLevel::Count) pc->pointer<profiler::CallCounter>()->add();
}

// Starts the function of the frame that has just been set up.
PERILUNE_SLOW_PATH trace_and_begin(Vm& vm, Instruction* pc, Value* base) {
  vm.thread->frame->pc = pc;
  trace_entry(*vm.thread);
  PERILUNE_GOTO(Dispatch::run);
}

PERILUNE_SLOW_PATH rewrite_call_site(Vm& vm, Instruction* pc, Value* base) {
  const Value& callee = RegisterA::at(pc, base);
  if (!callee.is_function()) PERILUNE_GOTO(general);
  pc->op = choose_call_op(vm, pc, callee);
  PERILUNE_GOTO(Dispatch::run);
}

// The three ops for calling Lua functions come straight after the pseudo-instructions.
inline constexpr std::uint16_t kLastLuaCallOp = kPseudoCount + 2;

// A fused op ends in the plain call, whatever the site has been rewritten to since.
[[gnu::always_inline]] inline Instruction* call_other_than_lua(Vm& vm, Instruction* pc,
                                                               Value* base) {
  if (pc->op <= kLastLuaCallOp) PERILUNE_GOTO(rewrite_call_site);
  PERILUNE_GOTO(Dispatch::run);
}

// For a function that takes varargs, or more arguments than it is given.
template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH call_and_arrange(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  Value* callee = &RegisterA::at(pc, base);
  Prototype& prototype = *callee->lua_function()->prototype;
  Value* end = arguments_end(thread, pc, callee);
  if (end + slots_for(prototype) > thread.stack_limit) PERILUNE_GOTO(general);
  count_call<kLevel>(pc);
  thread.frame->pc = pc;
  base = arrange_arguments(push_frame(thread, callee + 1, pc->c, FrameKind::Lua), prototype, end);
  pc = prototype.code();
  if (kLevel == ProbeLevel::Trace) PERILUNE_GOTO(trace_and_begin);
  PERILUNE_GOTO(Dispatch::run);
}

template <bool kOpen>
struct Call : Counted {
  PERILUNE_OP {
    constexpr ProbeLevel kLevel = Then::kLevel;
    Value* callee = &RegisterA::at(pc, base);
    if (callee->tag != Tag::LuaFunction) [[unlikely]]
      PERILUNE_GOTO(call_other_than_lua);
    Prototype& prototype = *callee->lua_function()->prototype;
    Thread& thread = *vm.thread;
    if (offset_by(callee + 1, prototype.frame_bytes) > thread.stack_limit ||
        thread.frame + 1 == thread.frames_end) [[unlikely]]
      PERILUNE_GOTO(general);
    if (lacks_counter<kLevel>(pc, prototype.identity)) [[unlikely]]
      PERILUNE_GOTO(find_counter<false>);
    if (kOpen ? prototype.is_vararg || thread.top <= callee + prototype.parameter_count
              : pc->b < prototype.quick_argument_bytes) [[unlikely]]
      PERILUNE_GOTO(call_and_arrange<kLevel>);
    count_call<kLevel>(pc);
    thread.frame->pc = pc;
    base = callee + 1;
    push_frame(thread, base, pc->c, FrameKind::Lua);
    pc = prototype.code();
    if constexpr (kLevel == ProbeLevel::Trace) {
      const bool is_traced = trace_entry_quickly(vm, thread, prototype);
      // Loading it again is cheaper than keeping it.
      base = vm.thread->frame->base;
      if (!is_traced) [[unlikely]]
        PERILUNE_GOTO(trace_and_begin);
    }
    PERILUNE_GOTO(Dispatch::run);
  }
};

// For a function that has varargs or open upvalues, or a callee that takes varargs.
template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH tail_call_and_arrange(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  Value* callee = &RegisterA::at(pc, base);
  Prototype& prototype = *callee->lua_function()->prototype;
  Value* end = arguments_end(thread, pc, callee);
  if (end + slots_for(prototype) > thread.stack_limit) PERILUNE_GOTO(general);
  count_call<kLevel>(pc);
  base = replace_frame(thread, callee, end);
  pc = prototype.code();
  PERILUNE_GOTO(Dispatch::run);
}

struct TailCall : Counted {
  PERILUNE_OP {
    constexpr ProbeLevel kLevel = Then::kLevel;
    Value* callee = &RegisterA::at(pc, base);
    if (callee->tag != Tag::LuaFunction) [[unlikely]]
      PERILUNE_GOTO(call_other_than_lua);
    Prototype& prototype = *callee->lua_function()->prototype;
    Thread& thread = *vm.thread;
    Frame& frame = *thread.frame;
    if (kLevel == ProbeLevel::Trace) PERILUNE_GOTO(general);
    if (lacks_counter<kLevel>(pc, prototype.identity)) [[unlikely]]
      PERILUNE_GOTO(find_counter<true>);
    if (prototype.is_vararg || (frame.returns & Frame::kHasVarargs) != 0 ||
        thread.has_open_upvalues(base) ||
        offset_by(base, prototype.frame_bytes) > thread.stack_limit) [[unlikely]]
      PERILUNE_GOTO(tail_call_and_arrange<kLevel>);
    count_call<kLevel>(pc);
    Value* slot = base - 1;
    for (const Value* end = arguments_end(thread, pc, callee); callee != end;) *slot++ = *callee++;
    for (; slot < base + prototype.parameter_count; ++slot) slot->set_nil();
    frame.flags = Frame::kTailCalled;
    pc = prototype.code();
    PERILUNE_GOTO(Dispatch::run);
  }
};

// Calls the native function in register `a`.
template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH call_native(Vm& vm, Instruction* pc, Value* base) {
  Thread& thread = *vm.thread;
  Value* callee = &RegisterA::at(pc, base);
  const NativeFunction function = native_function_of(*callee);
  if (lacks_counter<kLevel>(pc, identity_of(*callee))) [[unlikely]]
    PERILUNE_GOTO(find_counter<false>);
  Value* end = arguments_end(thread, pc, callee);
  if (end + kNativeSlots > thread.stack_limit || thread.frame + 1 == thread.frames_end) [[unlikely]]
    PERILUNE_GOTO(general);
  count_call<kLevel>(pc);
  thread.top = end;
  thread.frame->pc = pc;
  push_native_frame(thread, callee + 1, pc->c);
  if (kLevel == ProbeLevel::Trace && vm.probes != nullptr) vm.probes->entered(thread);

  const int count = function(thread.state());

  Frame* frame = thread.frame;
  constexpr bool kTraces = kLevel == ProbeLevel::Trace;
  if (vm.attention.load(std::memory_order_relaxed) != (kTraces ? Vm::kWatched : 0) ||
      (kTraces && vm.hooked) || frame->returns > Frame::kCountMask) [[unlikely]] {
    pc = return_from_native(thread, count);
    PERILUNE_GOTO(resume_at);
  }
  if (kTraces && !trace_exit_quickly(vm, thread)) [[unlikely]]
    trace_exit(thread);
  if (count == 1 && frame->returns <= Frame::wanting(1)) [[likely]] {
    frame->base[-1] = thread.top[-1];
    thread.top = frame->base;
  } else {
    thread.top = move_results(frame->base - 1, thread.top - count, count, frame->wanted());
  }
  thread.frame = frame - 1;
  base = frame[-1].base;
  PERILUNE_NEXT(Dispatch);
}

template <ProbeLevel kLevel>
inline constexpr Handler kCallNative =
    call_native < kLevel >= ProbeLevel::Count ? kLevel : ProbeLevel::Off > ;

struct CallNative : Counted {
  PERILUNE_OP {
    if (!RegisterA::at(pc, base).is_native()) [[unlikely]]
      PERILUNE_GOTO(rewrite_call_site);
    PERILUNE_GOTO(kCallNative<Then::kLevel>);
  }
};

// Stands in for the first op of a function whose lines are counted.
struct CountEntry {
  PERILUNE_OP {
    const Prototype& prototype = *base[-1].lua_function()->prototype;
    if (vm.counts_lines) prototype.count_entry();
    PERILUNE_GOTO(vm.usual_handlers[prototype.first_op]);
  }
};

// `c` is as for a call.
struct Vararg : InLineCounts {
  PERILUNE_OP {
    Thread& thread = *vm.thread;
    const Frame& frame = *thread.frame;
    Value* first = &RegisterA::at(pc, base);
    if (first + frame.vararg_count > thread.stack_limit ||
        (Then::kCountsLines && work::of_values(frame.vararg_count) != 0)) [[unlikely]]
      PERILUNE_GOTO(general);
    thread.top =
        move_results(first, varargs_of(frame), static_cast<int>(frame.vararg_count), pc->c - 1);
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
