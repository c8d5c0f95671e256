// From the C API's stack indices to values.
#pragma once

#include "runtime/vm.h"
#include "vm/abi/lua_abi.h"

namespace perilune::capi {

// Null for an acceptable index that has no value.
inline Value* find_slot(Thread& thread, int index) {
  if (index > 0) {
    Value* slot = thread.frame->base + index - 1;
    return slot < thread.top ? slot : nullptr;
  }
  if (index > LUA_REGISTRYINDEX) [[likely]]
    return thread.top + index;
  if (index == LUA_REGISTRYINDEX) return &thread.vm->registry;
  const Value& function = thread.frame->function();
  if (function.tag != Tag::NativeClosure) return nullptr;
  const std::span<Value> upvalues = function.native_closure()->upvalues();
  const auto upvalue = static_cast<std::size_t>(LUA_REGISTRYINDEX - index - 1);
  return upvalue < upvalues.size() ? &upvalues[upvalue] : nullptr;
}

inline const Value& value_at(Thread& thread, int index) {
  const Value* slot = find_slot(thread, index);
  return slot != nullptr ? *slot : kNil;
}

inline const Value& value_at(lua_State* L, int index) { return value_at(Thread::of(L), index); }

inline const Value& globals_of(const Thread& thread) {
  return thread.vm->registry.table()->get(std::int64_t{LUA_RIDX_GLOBALS});
}

// The index is valid.
inline void store_at(Thread& thread, int index, const Value& value) {
  *find_slot(thread, index) = value;
  if (index < LUA_REGISTRYINDEX) {
    thread.vm->collector.barrier(thread.frame->function().object(), value);
  }
}

// Pushes a value and gives its type, as the functions that get do.
inline int push_result(Thread& thread, const Value& value) {
  thread.push(value);
  return static_cast<int>(type_of(thread.top[-1]));
}

// After a call for all results: the frame's room covers however many there were.
inline void reserve_results(Thread& thread) {
  Frame& frame = *thread.frame;
  if (frame.is_lua()) return;
  frame.reserved = std::max(frame.reserved, static_cast<std::uint32_t>(thread.top - frame.base));
}

}  // namespace perilune::capi
