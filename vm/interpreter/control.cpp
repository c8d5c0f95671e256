#include "vm/interpreter/control.h"

#include "vm/interpreter/calls.h"
#include "vm/interpreter/coroutines.h"
#include "vm/interpreter/protection.h"

namespace perilune {
namespace {

Instruction* call_library_function(Thread& thread) {
  return return_from_native(thread, native_function_of(thread.frame->function())(thread.state()));
}

}  // namespace

int finish_protected_call(lua_State* state, int status, std::intptr_t context) {
  Thread& thread = Thread::of(state);
  Value* flag = thread.frame->base + context;
  flag->set_boolean(static_cast<Status>(status) <= Status::Yield);
  return static_cast<int>(thread.top - flag);
}

Instruction* start_protected_call(Thread& thread) {
  Frame& frame = *thread.frame;
  Value* const base = frame.base;
  const bool has_handler =
      native_function_of(frame.function()) == thread.vm->intrinsics[Intrinsic::Xpcall];
  Value* const flag = base + (has_handler ? 1 : 0);
  if (thread.top <= flag || (has_handler && !flag->is_function())) {
    return call_library_function(thread);
  }
  arrange_protected_call(thread, flag);
  frame.continuation = finish_protected_call;
  frame.context = flag - base;
  protect_frame(thread, flag + 1, has_handler ? thread.index_of(base) : 0);
  // It takes no C stack, but a runaway whose every level adds to the error must end as soon as it
  // does in stock Lua.
  check_nesting(thread, thread.protected_frames);
  return start_call(thread, flag + 1, Frame::wanting(kMultiple));
}

Instruction* start_resume(Thread& thread) {
  const Frame& frame = *thread.frame;
  Value* arguments = frame.base;
  const Value* target = &kNil;
  if (frame.function().tag == Tag::NativeClosure) {
    target = frame.function().native_closure()->upvalues().data();
  } else if (arguments < thread.top) {
    target = arguments++;
  }
  if (target->tag != Tag::Thread) return call_library_function(thread);
  Thread& coroutine = *target->thread();
  const auto count = static_cast<int>(thread.top - arguments);
  if (resume_fault(coroutine, 0) != nullptr || coroutine.unyieldable_calls != 0) {
    return call_library_function(thread);
  }
  if (!coroutine.has_room(count)) {
    if (!coroutine.can_grow_by(count)) return call_library_function(thread);
    coroutine.grow_stack(count);
  }
  for (int index = 0; index < count; ++index) coroutine.push(arguments[index]);
  thread.top = arguments;
  coroutine.yielded_count = count;
  enter_coroutine(coroutine);
  return continue_coroutine(coroutine);
}

Instruction* start_yield(Thread& thread) {
  check_yieldable(thread);
  thread.frame->continuation = nullptr;
  thread.yielded_count = static_cast<int>(thread.top - thread.frame->base);
  if (thread.resume_entry != thread.vm->entry) throw_yield(*thread.vm);
  return leave_coroutine(thread, Status::Yield);
}

Instruction* return_to_native(Thread& thread) {
  const Frame& frame = *thread.frame;
  if (frame.kind == FrameKind::Bottom) {
    thread.yielded_count = static_cast<int>(thread.top - frame.base);
    return leave_coroutine(thread, Status::Ok);
  }
  if ((frame.flags & Frame::kRecovering) != 0) return continue_recovery(thread);
  return continue_native(thread, Status::Yield);
}

}  // namespace perilune
