// The C API: calls, errors and coroutines.

#include "vm/interpreter/calls.h"

#include "vm/capi/slots.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/coroutines.h"
#include "vm/interpreter/errors.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/protection.h"

using namespace perilune;
using namespace perilune::capi;

namespace {

// Sets the running frame's continuation, if it has one and a yield could happen at all.
bool allow_yield(Thread& thread, lua_KContext context, lua_KFunction continuation) {
  if (continuation == nullptr || thread.unyieldable_calls != 0 ||
      thread.vm->activation != &thread.activation || thread.frame->kind != FrameKind::Native) {
    return false;
  }
  thread.frame->continuation = continuation;
  thread.frame->context = context;
  return true;
}

// An emergency collection keeps what is just above the top of a stack. When a call has returned to
// the host, that would be the locals of the function, which may fill all the memory that it has.
// A profiler wants them, as what was alive to the end of the program.
void forget_stale_slots(Thread& thread) {
  if (thread.vm->heap.observer() != nullptr) return;
  const Value* const end = std::min(thread.top + 2 * kSpareSlots, thread.stack + thread.stack_size);
  for (Value* slot = thread.top; slot < end; ++slot) slot->set_nil();
}

}  // namespace

void lua_callk(lua_State* L, int nargs, int nresults, lua_KContext ctx, lua_KFunction k) {
  Thread& thread = Thread::of(L);
  call(thread, thread.top - nargs - 1, nresults, allow_yield(thread, ctx, k));
  if (nresults == LUA_MULTRET) reserve_results(thread);
}

int lua_pcallk(lua_State* L, int nargs, int nresults, int errfunc, lua_KContext ctx,
               lua_KFunction k) {
  Thread& thread = Thread::of(L);
  Value* const function = thread.top - nargs - 1;
  const std::uint32_t handler = errfunc == 0 ? 0 : thread.index_of(find_slot(thread, errfunc));
  Status status = Status::Ok;
  if (allow_yield(thread, ctx, k)) {
    // An error goes to the continuation, and doesn't come back here.
    protect_frame(thread, function, handler);
    call(thread, function, nresults, true);
    unprotect_frame(thread);
  } else {
    status = protect(thread, thread.index_of(function), handler,
                     [&] { call(thread, function, nresults); });
    if (status != Status::Ok) collect_if_due(thread);
  }
  if (nresults == LUA_MULTRET) reserve_results(thread);
  if (thread.vm->activation == nullptr) forget_stale_slots(thread);
  return static_cast<int>(status);
}

int lua_error(lua_State* L) {
  Thread& thread = Thread::of(L);
  // A lack of memory that is passed on stays what it was.
  const Value& error = thread.top[-1];
  if (error.tag == Tag::ShortString && error.bits == thread.vm->memory_message.bits) {
    raise_out_of_memory(*thread.vm);
  }
  raise_error(thread);
}

int lua_yieldk(lua_State* L, int nresults, lua_KContext ctx, lua_KFunction k) {
  Thread& thread = Thread::of(L);
  check_yieldable(thread);
  if (thread.frame->kind == FrameKind::Hook) {
    // The hook returns first.
    thread.status = Status::Yield;
    return 0;
  }
  thread.frame->continuation = k;
  thread.frame->context = ctx;
  thread.yielded_count = nresults;
  throw_yield(*thread.vm);
}

int lua_resume(lua_State* L, lua_State* /*from*/, int narg, int* nres) {
  Thread& thread = Thread::of(L);
  if (const char* fault = resume_fault(thread, narg)) {
    thread.top -= narg;
    if (guard(thread, [&] { push_formatted(thread, "%s", fault); }) == Status::Ok)
      return LUA_ERRRUN;
    thread.push(thread.vm->memory_message);
    return LUA_ERRMEM;
  }
  const Status status = resume(thread, narg);
  *nres = thread.yielded_count;
  return static_cast<int>(status);
}

int lua_status(lua_State* L) { return static_cast<int>(Thread::of(L).status); }

int lua_isyieldable(lua_State* L) { return Thread::of(L).unyieldable_calls == 0; }
