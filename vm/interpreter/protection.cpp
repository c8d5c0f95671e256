#include "vm/interpreter/protection.h"

#include "runtime/entry_stack.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/closing.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/coroutines.h"
#include "vm/interpreter/dispatch.h"

namespace perilune {
namespace {

// Leaves the error on top of the stack, above every variable that is still to be closed.
void drop_frames(Thread& thread, std::uint32_t depth, std::uint32_t level) {
  Vm& vm = *thread.vm;
  if (vm.probe_level == ProbeLevel::Trace) vm.probes->unwinding(thread, depth);
  if (vm.line_probes != nullptr) vm.line_probes->abandoning(thread, depth);
  thread.frame = thread.frames + depth;
  thread.close_upvalues(thread.stack + level);
  thread.top = thread.stack + std::max(level, thread.last_to_close + 1);
  thread.push(vm.error);
  vm.error = kNil;
}

void settle_error(Thread& thread, std::uint32_t level, Status status) {
  thread.stack[level] = thread.top[-1];
  thread.top = thread.stack + level + 1;
  thread.end_overflow();
  if (status != Status::OutOfMemory) return;
  // The next collection may be an emergency, which neither moves stacks nor knows stale slots.
  std::fill(thread.top, thread.stack + thread.stack_size, kNil);
  thread.shrink();
}

// Where to go on after a longjmp to `entry`. Throws again if the error is not for it.
Instruction* land(Vm& vm, Entry& entry) {
  Thread& thread = *vm.thread;
  const Status status = vm.thrown;
  if (status == Status::Yield) return leave_coroutine(thread, status);

  const bool resumed_here = thread.resume_entry == &entry && vm.activation == &thread.activation;
  for (std::uint32_t depth = thread.depth(); depth > (resumed_here ? 0 : entry.depth); --depth) {
    Frame& frame = thread.frames[depth];
    if ((frame.flags & Frame::kProtected) == 0) continue;
    frame.flags |= Frame::kRecovering;
    frame.status = static_cast<std::uint16_t>(status);
    drop_frames(thread, depth, frame.protected_slot);
    return continue_recovery(thread);
  }
  if (resumed_here) return fail_coroutine(thread, status);
  entry.catches = false;
  throw_error(vm, status);
}

}  // namespace

Status guard(Thread& thread, void (*body)(void*), void* context) {
  Entry entry;
  open_entry(entry, Entry::Kind::Guard, thread, true);
  entry.catches = true;
  if (_setjmp(entry.target) == 0) {
    body(context);
    close_entry(*thread.vm);
    return Status::Ok;
  }
  Vm& vm = *thread.vm;
  close_entry(vm);
  return vm.thrown;
}

Status unwind(Thread& thread, std::uint32_t depth, std::uint32_t level, Status status) {
  drop_frames(thread, depth, level);
  while (thread.last_to_close >= level) {
    const Status closed =
        guard(thread, [&thread] { call(thread, push_close_call_for_error(thread), 0); });
    if (closed == Status::Ok) continue;
    status = closed;
    drop_frames(thread, depth, level);
  }
  settle_error(thread, level, status);
  if (status == Status::Ok) --thread.top;
  return status;
}

Instruction* run_catching(Vm& vm, Instruction* pc) {
  vm.entry->catches = true;
  if (_setjmp(vm.entry->target) == 0) {
    run(vm, pc);
  } else {
    run(vm, land(vm, *vm.entry));
  }
  vm.entry->catches = false;
  return nullptr;
}

Instruction* continue_recovery(Thread& thread) {
  const Frame& frame = *thread.frame;
  if (thread.last_to_close >= frame.protected_slot) {
    return start_call(thread, push_close_call_for_error(thread), Frame::wanting(0));
  }
  const auto status = static_cast<Status>(frame.status);
  settle_error(thread, frame.protected_slot, status);
  collect_if_due(thread);  // the message may be all that a loop allocates
  return continue_native(thread, status);
}

}  // namespace perilune
