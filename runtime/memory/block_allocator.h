// Lets a standard container take its memory from a state's heap, where it is counted.
#pragma once

#include <cstddef>
#include <new>

#include "runtime/memory/heap.h"

namespace perilune {

template <typename T>
struct BlockAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  // Throws `std::bad_alloc`, and never collects.
  T* allocate(std::size_t count) {
    void* block = heap->try_allocate_internal(count * kSize);
    if (block == nullptr) throw std::bad_alloc();
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t count) {
    heap->free_internal(static_cast<void*>(block), count * kSize);
  }
  bool operator==(const BlockAllocator&) const = default;

  static constexpr std::size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  Heap* heap;
};

}  // namespace perilune
