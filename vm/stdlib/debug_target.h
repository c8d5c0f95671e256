// Many debug functions take an optional thread as their first argument.
#pragma once

#include "vm/auxlib/stack_access.h"

namespace perilune {

struct DebugTarget {
  explicit DebugTarget(lua_State* L)
      : first(argument_at(L, 1).tag == Tag::Thread ? 2 : 1),
        thread(first == 2 ? *stack_slot(L, 1).thread() : Thread::of(L)) {}

  int first;  // the argument that follows the thread
  Thread& thread;
};

}  // namespace perilune
