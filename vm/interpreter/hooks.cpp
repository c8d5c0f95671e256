#include "vm/interpreter/hooks.h"

#include "runtime/entry_stack.h"
#include "vm/abi/lua_abi.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/frame_reference.h"
#include "vm/interpreter/general.h"

namespace perilune {
namespace {

// A line or count hook may yield, which leaves its frame on top for the host to use.
void run_hook(Thread& thread, HookEvent event, int line) {
  const Thread::Hook hook = thread.hook;
  if (hook == nullptr || !thread.hooks_allowed) return;
  lua_Debug record;
  record.event = static_cast<int>(event);
  record.currentline = line;
  refer_to_frame(record, thread, thread.depth());

  push_hidden_frame(thread, FrameKind::Hook);
  Entry entry;
  open_entry(entry, Entry::Kind::Guard, thread,
             event != HookEvent::Line && event != HookEvent::Count);
  block_hooks(entry);
  hook(thread.state(), &record);
  close_entry(*thread.vm);
  thread.first_transferred = thread.transferred_count = 0;
  pop_hidden_frame(thread);
}

void run_transfer_hook(Thread& thread, HookEvent event, const Value* first, std::ptrdiff_t count) {
  if (!thread.hooks_allowed) return;
  thread.first_transferred = static_cast<std::uint16_t>(first - thread.frame->base + 1);
  thread.transferred_count = static_cast<std::uint16_t>(count);
  run_hook(thread, event, -1);
}

}  // namespace

void run_call_hook(Thread& thread) {
  const Frame& frame = *thread.frame;
  const bool tail = (frame.flags & Frame::kTailCalled) != 0;
  run_transfer_hook(thread, tail ? HookEvent::TailCall : HookEvent::Call, frame.base,
                    thread.top - frame.base);
}

Value* run_return_hook(Thread& thread, Value* first, int count) {
  const std::uint32_t index = thread.index_of(first);
  thread.top = std::max(thread.top, first + count);
  run_transfer_hook(thread, HookEvent::Return, first, count);
  return thread.stack + index;
}

Instruction* execute_and_count(Thread& thread, Instruction* pc) {
  const Prototype& prototype = thread.frame->prototype();
  if (thread.vm->counts_lines && pc == prototype.code()) prototype.count_entry();
  return execute_general(thread, pc);
}

Instruction* execute_with_hooks(Thread& thread, Instruction* pc) {
  Frame& frame = *thread.frame;
  const Instruction* previous = frame.pc;
  const Prototype& prototype = frame.prototype();
  if ((frame.flags & Frame::kHookYielded) != 0) {
    frame.flags &= ~Frame::kHookYielded;
    return execute_and_count(thread, pc);
  }
  synchronise(thread, pc);

  if (has_hook(thread, HookEvent::Count)) {
    const int left = thread.hook_countdown.load(std::memory_order_relaxed) - 1;
    thread.hook_countdown.store(left == 0 ? thread.hook_period.load() : left,
                                std::memory_order_relaxed);
    if (left == 0) run_hook(thread, HookEvent::Count, -1);
  }
  if (has_hook(thread, HookEvent::Line) && starts_line(prototype, previous, pc)) {
    run_hook(thread, HookEvent::Line, prototype.line_of(pc));
  }
  if (thread.status != Status::Yield) return execute_and_count(thread, pc);

  thread.status = Status::Ok;
  push_hidden_frame(thread, FrameKind::Hook);
  thread.yielded_count = 0;
  throw_yield(*thread.vm);
}

}  // namespace perilune
