// Many debug functions take an optional thread as their first argument.
#pragma once

#include "vm/auxlib/stack_access.h"

namespace perilune {

struct DebugTarget {
  explicit DebugTarget(lua_State* L)
      : caller(L),
        thread(lua_isthread(L, 1) ? lua_tothread(L, 1) : L),
        first(lua_isthread(L, 1) ? 2 : 1) {}

  // The caller has the free slots of any C function, but another thread may have none.
  void reserve(int slots) const {
    if (thread != caller && !make_stack_room(caller, thread, slots)) {
      library_error(caller, "stack overflow");
    }
  }

  lua_State* caller;
  lua_State* thread;
  int first;  // the argument that follows the thread
};

}  // namespace perilune
