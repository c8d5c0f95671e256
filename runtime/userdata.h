// A block of a host's memory, after its header and user values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/value.h"

namespace perilune {

struct Userdata : Object {
  bool has_finalizer;
  std::uint16_t user_value_count;
  Table* metatable;
  std::size_t size;
  std::size_t alignment_padding;  // the block is as aligned as malloc's

  std::span<Value> user_values() { return {reinterpret_cast<Value*>(this + 1), user_value_count}; }
  void* memory() { return reinterpret_cast<Value*>(this + 1) + user_value_count; }
};
static_assert(sizeof(Userdata) % 16 == 0);

}  // namespace perilune
