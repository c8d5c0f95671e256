// How a `lua_Debug` names a frame.
//
// Frames move, so it holds an index. C code may fill a record from one thread and pass it to
// `lua_getinfo` with another, so it also holds enough of the thread's address to find that.
#pragma once

#include <cstdint>

#include "runtime/vm.h"
#include "vm/abi/lua_abi.h"

namespace perilune {

inline constexpr int kFrameIndexBits = 21;
static_assert(2 * kMaxStackSlots < std::size_t{1} << kFrameIndexBits);

inline std::uintptr_t thread_stamp(const Thread& thread) {
  return reinterpret_cast<std::uintptr_t>(&thread) / alignof(Thread) << kFrameIndexBits;
}

inline void refer_to_frame(lua_Debug& record, const Thread& thread, std::uint32_t depth) {
  record.i_ci = reinterpret_cast<decltype(record.i_ci)>(thread_stamp(thread) | depth);
}

struct ReferredFrame {
  Thread& thread;
  Frame& frame;
};

inline ReferredFrame referred_frame(Thread& likely_owner, const lua_Debug& record) {
  const auto reference = reinterpret_cast<std::uintptr_t>(record.i_ci);
  const std::uintptr_t depth = reference % (std::uintptr_t{1} << kFrameIndexBits);
  if (thread_stamp(likely_owner) != reference - depth) [[unlikely]] {
    for (Thread& thread : likely_owner.vm->collector.threads()) {
      if (thread_stamp(thread) == reference - depth) return {thread, thread.frames[depth]};
    }
  }
  return {likely_owner, likely_owner.frames[depth]};
}

}  // namespace perilune
