#include "runtime/default_allocator.h"

#ifdef PERILUNE_SYSTEM_ALLOCATOR

#include <cstdlib>

void* perilune::default_allocator(void* /*context*/, void* block, std::size_t /*old_size*/,
                                  std::size_t new_size) {
  if (new_size != 0) return std::realloc(block, new_size);
  std::free(block);
  return nullptr;
}

#else

#include <mimalloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>

namespace perilune {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// Growing a large array is mostly page faults, and huge pages take 512 times fewer. So the hint is
// given before the block is first written to.
[[gnu::noinline]] void* resize_to_large(void* block, std::size_t size) {
  const std::size_t old_size = mi_usable_size(block);
  if (size <= old_size) return mi_realloc(block, size);
  auto* grown = static_cast<char*>(mi_malloc(size));
  if (grown == nullptr) return nullptr;
  const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(grown) % kHugePage;
  madvise(grown + unaligned, (size - unaligned) / kHugePage * kHugePage, MADV_HUGEPAGE);
  if (block != nullptr) std::memcpy(grown, block, old_size);
  mi_free(block);
  return grown;
}

}  // namespace

// mimalloc's own heaps belong to one thread while a state may move between threads, so this uses
// only the functions that any thread may call. It ignores `old_size`, as stock Lua's does, since
// modules that borrow it don't all pass the right one.
void* default_allocator(void* /*context*/, void* block, std::size_t /*old_size*/,
                        std::size_t new_size) {
  if (new_size == 0) {
    mi_free(block);
    return nullptr;
  }
  if (new_size >= 2 * kHugePage) return resize_to_large(block, new_size);
  return block == nullptr ? mi_malloc(new_size) : mi_realloc(block, new_size);
}

}  // namespace perilune

#endif
