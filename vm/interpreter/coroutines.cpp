#include "vm/interpreter/coroutines.h"

#include <algorithm>

#include "runtime/entry_stack.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/dispatch.h"
#include "vm/interpreter/errors.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/names.h"
#include "vm/interpreter/operations.h"
#include "vm/interpreter/protection.h"

namespace perilune {
namespace {

bool is_error(Status status) { return status > Status::Yield; }

// Raises the error on top of the stack, as a wrapped coroutine does in its caller.
[[noreturn]] void raise_from_wrapper(Thread& thread, Status status) {
  if (status == Status::OutOfMemory) raise_out_of_memory(*thread.vm);
  const Frame& caller = thread.frame[-1];
  const int line = caller.is_lua() ? caller.prototype().line_of(caller.pc) : -1;
  if (thread.top[-1].is_string() && line > 0) {
    push_formatted(thread, "%s:%d: ", label_of_source(caller.prototype().source).data(), line);
    std::swap(thread.top[-2], thread.top[-1]);
    concat(thread, 2);
  }
  raise_error(thread);
}

bool is_in_wrapper(const Thread& resumer) {
  return resumer.frame->function().tag == Tag::NativeClosure;
}

// Pushes the results of the resumer's frame, and gives their number.
[[gnu::always_inline]] inline int deliver(Thread& resumer, Thread& coroutine) {
  const bool wrapped = is_in_wrapper(resumer);
  Status status = coroutine.status;
  int count = coroutine.yielded_count;
  if (is_error(status)) {
    if (wrapped) status = close_thread(coroutine);
    count = 1;
  } else if (!resumer.has_room(count + 1)) [[unlikely]] {
    if (resumer.can_grow_by(count + 1)) {
      resumer.grow_stack(count + 1);
    } else {
      coroutine.top -= count;
      push_formatted(coroutine, "too many results to resume");
      status = Status::RuntimeError;
      count = 1;
    }
  }
  if (!wrapped) resumer.push(Value::of(!is_error(status)));
  coroutine.top -= count;
  for (int index = 0; index < count; ++index) resumer.push(coroutine.top[index]);
  if (wrapped && is_error(status)) raise_from_wrapper(resumer, status);
  return wrapped ? count : count + 1;
}

}  // namespace

const char* resume_fault(const Thread& coroutine, int count) {
  if (coroutine.status == Status::Ok) {
    if (coroutine.frame != coroutine.frames) return "cannot resume non-suspended coroutine";
    if (coroutine.top - coroutine.frame->base == count) return "cannot resume dead coroutine";
  } else if (coroutine.status != Status::Yield) {
    return "cannot resume dead coroutine";
  }
  return coroutine.vm->nesting + 1 >= kMaxNesting ? "C stack overflow" : nullptr;
}

Status resume(Thread& coroutine, int count) {
  Vm& vm = *coroutine.vm;
  Entry entry;
  open_entry(entry, Entry::Kind::Resume, coroutine, false);
  // A host may run even the main thread as a coroutine.
  const std::uint32_t unyieldable_calls = std::exchange(coroutine.unyieldable_calls, 0);
  coroutine.yielded_count = count;
  enter_coroutine(coroutine);
  run_catching(vm, pseudo_instruction(Pseudo::ContinueCoroutine));
  coroutine.unyieldable_calls = unyieldable_calls;
  close_entry(vm);
  return coroutine.status;
}

int resume_for_library(Thread& resumer, Thread& coroutine, int count) {
  const bool has_room = coroutine.has_room(count);
  const char* fault = has_room || coroutine.can_grow_by(count) ? resume_fault(coroutine, 0)
                                                               : "too many arguments to resume";
  if (fault != nullptr) {
    resumer.push(Value::of(false));
    push_formatted(resumer, "%s", fault);
    if (is_in_wrapper(resumer)) raise_from_wrapper(resumer, Status::RuntimeError);
    return 2;
  }
  if (!has_room) coroutine.grow_stack(count);
  resumer.top -= count;
  coroutine.top = std::copy_n(resumer.top, count, coroutine.top);
  resume(coroutine, count);
  return deliver(resumer, coroutine);
}

void enter_coroutine(Thread& coroutine) {
  Vm& vm = *coroutine.vm;
  ++vm.nesting;
  coroutine.resume_entry = vm.entry;
  coroutine.activation = {&coroutine, nullptr, 1, 0, true};
  activate(vm, coroutine.activation);
}

Instruction* continue_coroutine(Thread& coroutine) {
  const int count = coroutine.yielded_count;
  if (std::exchange(coroutine.status, Status::Ok) == Status::Ok) {
    return start_call(coroutine, coroutine.top - count - 1, Frame::wanting(kMultiple));
  }
  if (coroutine.frame->kind == FrameKind::Hook) [[unlikely]] {
    pop_hidden_frame(coroutine);
    if (coroutine.hook_mask != 0) coroutine.frame->flags |= Frame::kHookYielded;
    return coroutine.frame->pc;
  }
  if (coroutine.frame->continuation != nullptr) return continue_native(coroutine, Status::Yield);
  return return_from_native(coroutine, count);
}

Instruction* leave_coroutine(Thread& coroutine, Status status) {
  Vm& vm = *coroutine.vm;
  coroutine.status = status;
  deactivate(vm);
  --vm.nesting;
  const Entry& entry = *std::exchange(coroutine.resume_entry, nullptr);
  if (entry.kind == Entry::Kind::Resume && entry.thread == &coroutine) return nullptr;
  Thread& resumer = *vm.thread;
  return return_from_native(resumer, deliver(resumer, coroutine));
}

// The frames stay, for a traceback. The error is pushed twice: once for the resumer to take, and
// once for closing the coroutine later.
Instruction* fail_coroutine(Thread& coroutine, Status status) {
  const Frame& frame = *coroutine.frame;
  if (frame.is_lua()) coroutine.top = frame.base + frame.prototype().register_count;
  coroutine.top = std::min(coroutine.top, coroutine.stack + coroutine.stack_size - 2);
  coroutine.push(coroutine.vm->error);
  coroutine.push(coroutine.vm->error);
  coroutine.vm->error = kNil;
  if (!coroutine.has_room(kNativeSlots) && coroutine.can_grow_by(kNativeSlots)) {
    coroutine.try_grow_stack(kNativeSlots);  // for the host's traceback
  }
  coroutine.yielded_count = static_cast<int>(coroutine.top - frame.base);
  return leave_coroutine(coroutine, status);
}

void check_yieldable(Thread& thread) {
  if (thread.unyieldable_calls == 0 && thread.vm->activation == &thread.activation) return;
  raise_message(thread, &thread == thread.vm->main_thread
                            ? "attempt to yield from outside a coroutine"
                            : "attempt to yield across a C-call boundary");
}

Status close_thread(Thread& thread) {
  const Status status = is_error(thread.status) ? thread.status : Status::Ok;
  thread.vm->error = is_error(status) ? thread.top[-1] : kNil;
  thread.status = Status::Ok;
  thread.error_handler = 0;
  thread.protected_frames = 0;
  thread.frames[0].reserved = kNativeSlots;
  return unwind(thread, 0, 1, status);
}

}  // namespace perilune
