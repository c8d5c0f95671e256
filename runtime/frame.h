// One call in progress. A thread's frames are an array of their own, apart from its values.
#pragma once

#include <cstdint>

#include "runtime/closure.h"

namespace perilune {

using Continuation = int (*)(lua_State*, int status, std::intptr_t context);

enum class FrameKind : std::uint8_t {
  Lua,
  Native,
  // The rest are no function's, and programs don't see them.
  Bottom,     // a thread's first: the host's part of the stack
  Hook,       // under a debug hook
  Finalizer,  // under a `__gc` metamethod
  Errand,     // under anything else that the VM calls on its own
};

struct Frame {
  // `returns` has the number of results wanted, plus one so that zero means all, and these bits.
  // Each makes it differ from the plain counts that a quick return tests for.
  static constexpr std::uint32_t kCountMask = 0x00ff'ffff;
  static constexpr std::uint32_t kHasVarargs = 1 << 24;
  static constexpr std::uint32_t kIsMetamethod = 1 << 25;  // the caller's instruction is unfinished
  // With kIsMetamethod: all that is left is to store the result in the instruction's register.
  static constexpr std::uint32_t kGivesOperand = 1 << 27;
  static constexpr std::uint32_t kHasToClose = 1 << 26;  // native frames only

  enum Flag : std::uint8_t {
    kTailCalled = 1,
    kProtected = 2,    // errors above stop here
    kRecovering = 4,   // an error has, and variables are being closed
    kHookYielded = 8,  // so the current instruction's hooks are not called again
    kNegates = 32,     // `__lt` is standing in for `__le`
    kReturning = 16,   // a native function has returned, and its variables are being closed
  };

  Value* base;  // the first argument or register; the function is just below
  // For Lua, the current instruction; up to date only when the interpreter has called out.
  Instruction* pc;
  std::uint32_t returns;
  FrameKind kind;
  std::uint8_t flags;
  std::uint16_t status;  // of the error, while recovering
  union {
    std::uint32_t vararg_count;  // they lie just below the function
    std::uint32_t reserved;      // slots from `base` that a native function may use
  };

  // For native frames, set only when they call or yield with a continuation.
  std::uint32_t protected_slot;
  std::uint32_t outer_handler;
  Continuation continuation;
  std::intptr_t context;
  std::uint64_t padding;  // so that an index is a shift

  static constexpr std::uint32_t wanting(int results) {
    return static_cast<std::uint32_t>(results + 1);
  }
  int wanted() const { return static_cast<int>(returns & kCountMask) - 1; }

  bool is_lua() const { return kind == FrameKind::Lua; }
  bool is_function() const { return kind <= FrameKind::Native; }
  const Value& function() const { return base[-1]; }
  Prototype& prototype() const { return *base[-1].lua_function()->prototype; }
  // Where the caller put the function, and expects the results.
  Value* origin() const {
    if ((returns & kHasVarargs) == 0) return base - 1;
    return base - 2 - vararg_count - prototype().parameter_count;
  }
};
static_assert(sizeof(Frame) == 64);

}  // namespace perilune
