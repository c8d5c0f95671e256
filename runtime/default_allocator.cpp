#include "runtime/default_allocator.h"

#ifdef PERILUNE_SYSTEM_ALLOCATOR
#include <cstdlib>
#else
#include <mimalloc.h>
#endif

namespace perilune {

// mimalloc's own heaps belong to one thread while a state may move between threads, so this uses
// only the functions that any thread may call.
void* default_allocator(void* /*context*/, void* block, std::size_t /*old_size*/,
                        std::size_t new_size) {
#ifdef PERILUNE_SYSTEM_ALLOCATOR
  if (new_size != 0) return std::realloc(block, new_size);
  std::free(block);
#else
  if (new_size != 0) return block == nullptr ? mi_malloc(new_size) : mi_realloc(block, new_size);
  mi_free(block);
#endif
  return nullptr;
}

}  // namespace perilune
