#include "runtime/default_allocator.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace perilune {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// Growing a large array is mostly page faults, and huge pages take 512 times fewer. So the hint is
// given before the block is first written to.
[[gnu::noinline]] void* resize_to_large(void* block, std::size_t size) {
  const std::size_t old_size = block != nullptr ? malloc_usable_size(block) : 0;
  if (size <= old_size) return std::realloc(block, size);
  auto* grown = static_cast<char*>(std::malloc(size));
  if (grown == nullptr) return nullptr;
  const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(grown) % kHugePage;
  madvise(grown + unaligned, (size - unaligned) / kHugePage * kHugePage, MADV_HUGEPAGE);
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
  if (new_size >= 2 * kHugePage) return resize_to_large(block, new_size);
  return block == nullptr ? std::malloc(new_size) : std::realloc(block, new_size);
}

}  // namespace perilune
