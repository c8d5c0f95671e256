// Objects that threads may go on using while the process exits.
#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace perilune::profiler {

// The one object of its type, made at its first use and never destroyed. It lies outside the heap,
// so it can be had when memory has run out.
template <typename Object>
Object& lasting() {
  alignas(Object) static std::array<std::byte, sizeof(Object)> room;
  static Object& object = *new (room.data()) Object;
  return object;
}

}  // namespace perilune::profiler
