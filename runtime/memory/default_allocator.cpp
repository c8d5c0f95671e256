#include "runtime/memory/default_allocator.h"

#include <cstdlib>
#include <cstring>

#include "profiler/system/large_blocks.h"

namespace perilune {
namespace {

// Growing a large array is mostly page faults, which large pages save.
[[gnu::noinline]] void* resize_to_large(void* block, std::size_t size) {
  const std::size_t old_size = block != nullptr ? profiler::usable_size(block) : 0;
  if (size <= old_size) return std::realloc(block, size);
  void* const grown = std::malloc(size);
  if (grown == nullptr) return nullptr;
  profiler::prefer_large_pages(grown, size);
  if (block != nullptr) std::memcpy(grown, block, old_size);
  std::free(block);
  return grown;
}

}  // namespace

// It ignores `old_size`, since modules that borrow it don't all pass the right one.
void* default_allocator(void* /*context*/, void* block, std::size_t /*old_size*/,
                        std::size_t new_size) {
  if (new_size == 0) {
    std::free(block);
    return nullptr;
  }
  if (new_size >= 2 * profiler::kLargePage) return resize_to_large(block, new_size);
  return block == nullptr ? std::malloc(new_size) : std::realloc(block, new_size);
}

}  // namespace perilune
