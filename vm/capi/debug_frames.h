// A `lua_Debug` names a frame by its index in its thread, as frames move.
#pragma once

#include "vm/capi/slots.h"

namespace perilune::capi {

inline Frame& frame_of(Thread& thread, const lua_Debug& record) {
  return thread.frames[reinterpret_cast<std::uintptr_t>(record.i_ci)];
}

}  // namespace perilune::capi
