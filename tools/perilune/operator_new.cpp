// Debian's mimalloc has an `operator new` that aborts when memory runs out. The compiler and the
// profiler need one that throws.
#ifndef PERILUNE_SYSTEM_ALLOCATOR

#include <cstdlib>
#include <new>

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size != 0 ? size : 1);
}

void* operator new(std::size_t size) {
  void* block = operator new(size, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

// Out of line, or g++ takes these for a mismatch with `new`.
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}

#endif
