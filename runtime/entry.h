// How control leaves C frames: entries, and the errors and yields that unwind through them.
//
// Lua calls use no C stack. Each time C code calls into the VM it makes an Entry, and those that
// can stop an error hold a `jmp_buf`.
//
// THE RULE: errors travel by `_longjmp`, which runs no destructors. No object that has one may be
// live across a call that can raise, and almost any call that takes a Vm, Thread or lua_State can.
// Keep scratch memory in the Lua heap, or own it outside a call of `guard`.
#pragma once

#include <csetjmp>
#include <cstdint>

#include "runtime/thread.h"

namespace perilune {

struct Entry {
  enum class Kind : std::uint8_t { Call, Guard, Resume };

  Entry* outer;
  Thread* thread;
  std::uint32_t depth;  // of the thread's frame that made it
  Kind kind;
  bool catches;  // `target` is set
  bool forbids_yield;
  bool blocks_hooks;
  bool has_activation;
  Activation activation;
  std::jmp_buf target;
};

// Calls from C, resumes and syntax levels together may nest this deep.
inline constexpr int kMaxNesting = 200;

// Makes `activation` the innermost, and its thread the running one; and the reverse.
void activate(Vm& vm, Activation& activation);
void deactivate(Vm& vm);

// Unwinds to the innermost entry that catches, with the error in `vm.error`. No message handler is
// called. If there is no such entry, this panics.
[[noreturn]] void throw_error(Vm& vm, Status status);
[[noreturn]] void raise_out_of_memory(Vm& vm);
// Unwinds to the entry that resumed the running coroutine.
[[noreturn]] void throw_yield(Vm& vm);

}  // namespace perilune
