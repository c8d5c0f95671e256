// What the system offers for large blocks of memory, beyond `malloc`.
#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace perilune::profiler {

inline constexpr std::size_t kLargePage = std::size_t{2} << 20;

// Of a block from `malloc`: at least the size that was asked for.
inline std::size_t usable_size(void* block) { return malloc_usable_size(block); }

// A large page is far cheaper to supply than its 512 small ones. The hint counts only before the
// memory is first written to.
inline void prefer_large_pages(void* start, std::size_t size) {
  const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(start) % kLargePage;
  if (size < unaligned + kLargePage) return;
  madvise(static_cast<char*>(start) + unaligned, (size - unaligned) / kLargePage * kLargePage,
          MADV_HUGEPAGE);
}

}  // namespace perilune::profiler
