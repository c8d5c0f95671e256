// The results of os.execute, and of closing a pipe.
#pragma once

#include <cerrno>

#include "vm/abi/lua_abi.h"

namespace perilune {

// `status` is from `system` or `pclose`. They retry a wait that a signal interrupts, such as the
// profiler's, and leave an errno that luaL_execresult would report in place of the exit status.
inline int push_process_status(lua_State* L, int status) {
  if (status != -1) errno = 0;
  return luaL_execresult(L, status);
}

}  // namespace perilune
