// Keeps the live heap right on LuaJIT, where stopping for a pick can make the picked block garbage.
//
// To stop, compiled code goes back to its last side effect, and the interpreter goes on from there.
// A table that was not yet stored anywhere is then made again. So when the next block after such a
// stop has the picked one's size, the two are twins, and the pick is alive while either of them is.
#pragma once

#include <new>
#include <utility>

#include "profiler/core/hash_table.h"

namespace perilune::agent {

class RepeatedAllocations {
 public:
  void picked(const void* block, std::size_t size) {
    picked_ = block;
    size_ = size;
    has_left_compiled_code_ = false;
  }

  void stopped(bool was_compiled) { has_left_compiled_code_ |= was_compiled; }

  void made_after_pick(const void* block, std::size_t size) noexcept try {
    const void* const first = std::exchange(picked_, nullptr);
    if (first == nullptr || !has_left_compiled_code_ || size != size_) return;
    twins_[block] = first;
    twins_[first] = block;
  } catch (const std::bad_alloc&) {
    twins_.erase(block);
  }

  // Returns the block's twin, or null.
  const void* release(const void* block) {
    if (block == picked_) picked_ = nullptr;
    const auto entry = twins_.extract(block);
    if (entry.empty()) return nullptr;
    twins_.erase(entry.mapped());
    return entry.mapped();
  }

 private:
  const void* picked_ = nullptr;
  std::size_t size_ = 0;
  bool has_left_compiled_code_ = false;
  profiler::HashMap<const void*, const void*> twins_;  // Both ways.
};

}  // namespace perilune::agent
