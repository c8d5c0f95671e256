#include "vm/interpreter/calls.h"

#include <algorithm>

#include "runtime/entry_stack.h"
#include "vm/interpreter/closing.h"
#include "vm/interpreter/control.h"
#include "vm/interpreter/dispatch.h"
#include "vm/interpreter/errors.h"
#include "vm/interpreter/general.h"
#include "vm/interpreter/hooks.h"
#include "vm/interpreter/protection.h"
#include "vm/interpreter/tracing.h"

namespace perilune {
namespace {

// Nesting that is left for the message handler of a "C stack overflow".
constexpr int kHandlerNesting = 20;
// Each link moves all the arguments, so an endless chain is stopped long before the stack is full.
constexpr int kMaxCallChain = 2000;

// Makes room for a frame with `slots` above `top`, and returns where `function` is then.
[[gnu::noinline]] Value* grow_for_frame(Thread& thread, Value* function, std::size_t slots) {
  if (thread.frame + 1 == thread.frames_end) thread.grow_frames();
  const std::uint32_t index = thread.index_of(function);
  ensure_stack(thread, slots);
  return thread.stack + index;
}

inline Value* make_room(Thread& thread, Value* function, std::size_t slots) {
  const bool fits = thread.frame + 1 != thread.frames_end && thread.has_room(slots);
  return fits ? function : grow_for_frame(thread, function, slots);
}

// Puts `__call` metamethods in front of the arguments until there is a function.
Value* resolve_callable(Thread& thread, Value* callee) {
  for (int links = 0; !callee->is_function(); ++links) {
    if (links == kMaxCallChain) raise_message(thread, "'__call' chain too long; possible loop");
    callee = make_room(thread, callee, 1);
    const Value* metamethod = thread.vm->find_metamethod(*callee, Metamethod::Call);
    if (metamethod == nullptr) raise_call_error(thread, *callee);
    std::copy_backward(callee, thread.top, thread.top + 1);
    ++thread.top;
    *callee = *metamethod;
  }
  return callee;
}

// For a frame whose arguments are arranged.
void begin_lua_frame(Thread& thread, Prototype& prototype) {
  thread.frame->pc = prototype.code();
  thread.top = thread.frame->base + prototype.parameter_count;
}

void announce_entry(Thread& thread) {
  if (thread.vm->probe_level == ProbeLevel::Trace) trace_entry(thread);
  if (has_hook(thread, HookEvent::Call)) [[unlikely]]
    run_call_hook(thread);
}

// Gives where `first` is afterwards.
[[gnu::noinline]] Value* announce_exit(Thread& thread, Value* first, int count) {
  Vm& vm = *thread.vm;
  if (has_hook(thread, HookEvent::Return)) first = run_return_hook(thread, first, count);
  vm.take_due_sample();
  if (vm.probe_level == ProbeLevel::Trace) trace_exit(thread);
  return first;
}

Instruction* call_native(Thread& thread, Value* function, std::uint32_t returns) {
  function = make_room(thread, function, kNativeSlots);
  const NativeFunction native = native_function_of(*function);
  const bool probed = thread.vm->probes != nullptr;
  if (probed) count_call(thread, *function, false);
  push_native_frame(thread, function + 1, returns);
  announce_entry(thread);
  if (Instruction* control = control_instruction(*thread.vm, native)) return control;
  return return_from_native(thread, native(thread.state()));
}

}  // namespace

void count_call(Thread& thread, const Value& callee, bool tail) {
  Vm& vm = *thread.vm;
  vm.take_due_sample();
  if (vm.probe_level < ProbeLevel::Count) return;
  const Frame* caller = thread.frame;
  while (!caller->is_function() && caller != thread.frames) --caller;
  vm.probes->call_counter(caller->is_function() ? caller : nullptr, callee, tail).add();
}

void grow_stack_or_raise(Thread& thread, std::size_t slots) {
  if (thread.can_grow_by(slots)) return thread.grow_stack(slots);
  if (thread.overflowed) raise_handler_error(thread);
  thread.begin_overflow();
  raise_message(thread, "stack overflow");
}

void check_deep_nesting(Thread& thread, int depth) {
  if (depth == kMaxNesting) raise_message(thread, "C stack overflow");
  if (depth >= kMaxNesting + kHandlerNesting) raise_handler_error(thread);
}

void push_hidden_frame(Thread& thread, FrameKind kind) {
  make_room(thread, thread.top, kNativeSlots + 1);
  thread.push(kNil);
  push_native_frame(thread, thread.top, 0, kind);
}

Instruction* start_any_call(Thread& thread, Value* function, std::uint32_t returns) {
  if (!function->is_function()) function = resolve_callable(thread, function);
  if (function->is_native()) return call_native(thread, function, returns);
  Prototype& prototype = *function->lua_function()->prototype;
  function = make_room(thread, function, slots_for(prototype));
  if (thread.vm->probes != nullptr) count_call(thread, *function, false);
  arrange_arguments(push_frame(thread, function + 1, returns, FrameKind::Lua), prototype,
                    thread.top);
  begin_lua_frame(thread, prototype);
  announce_entry(thread);
  return prototype.code();
}

Instruction* start_tail_call(Thread& thread, Value* function) {
  function = resolve_callable(thread, function);
  if (function->is_native()) return call_native(thread, function, Frame::wanting(kMultiple));

  Vm& vm = *thread.vm;
  Prototype& prototype = *function->lua_function()->prototype;
  function = make_room(thread, function, slots_for(prototype));
  if (vm.probes != nullptr) count_call(thread, *function, true);
  if (vm.probe_level == ProbeLevel::Trace) trace_exit(thread);
  replace_frame(thread, function, thread.top);
  begin_lua_frame(thread, prototype);
  announce_entry(thread);
  return prototype.code();
}

Instruction* finish_call(Thread& thread, Value* first, int count) {
  if (thread.vm->attention.load(std::memory_order_relaxed) != 0) [[unlikely]]
    first = announce_exit(thread, first, count);
  const Frame& frame = *thread.frame--;
  thread.top = move_results(frame.origin(), first, count, frame.wanted());
  if ((frame.returns & Frame::kIsMetamethod) != 0) return finish_instruction(thread);
  return thread.frame->pc + 1;
}

Instruction* return_from_native(Thread& thread, int count) {
  Frame& frame = *thread.frame;
  if ((frame.returns & Frame::kHasToClose) != 0 && thread.has_to_close(frame.base)) [[unlikely]] {
    frame.flags |= Frame::kReturning;
    frame.context = count;
    return start_call(thread, push_close_call(thread, kNil), Frame::wanting(0));
  }
  return finish_call(thread, thread.top - count, count);
}

Instruction* continue_native(Thread& thread, Status status) {
  Frame& frame = *thread.frame;
  if ((frame.flags & Frame::kReturning) != 0) {
    return return_from_native(thread, static_cast<int>(frame.context));
  }
  if ((frame.flags & Frame::kProtected) != 0) unprotect_frame(thread);
  frame.flags = 0;
  return return_from_native(
      thread, frame.continuation(thread.state(), static_cast<int>(status), frame.context));
}

void call(Thread& thread, Value* function, int results, bool may_yield) {
  if (thread.frame->is_lua()) [[unlikely]]
    return call_unnamed(thread, function, results);
  Vm& vm = *thread.vm;
  Entry entry;
  open_entry(entry, Entry::Kind::Call, thread, !may_yield);
  check_nesting(thread, vm.nesting);
  run(vm, start_call(thread, function, Frame::wanting(results)));
  close_entry(vm);
}

void call_unnamed(Thread& thread, Value* function, int results, FrameKind kind) {
  const std::uint32_t first = thread.index_of(function);
  const auto count = static_cast<std::size_t>(thread.top - function);
  push_hidden_frame(thread, kind);
  ensure_stack(thread, count);
  thread.top = std::copy_n(thread.stack + first, count, thread.top);
  call(thread, thread.frame->base, results);
  thread.top = std::copy(thread.frame->base, thread.top, thread.stack + first);
  --thread.frame;
}

}  // namespace perilune
