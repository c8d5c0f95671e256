// Bump allocation for objects without destructors. The arena can be rewound, so the syntax tree of
// each function reuses the memory, still in cache, of the one before it.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace perilune::compiler {

class Arena {
 public:
  struct Mark {
    std::size_t blocks_in_use = 0;
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };

  template <typename T>
  T* make() {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return new (allocate(sizeof(T))) T;
  }

  void* allocate(std::size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > static_cast<std::size_t>(position_.end - position_.next)) [[unlikely]]
      open_block(size);
    void* const memory = position_.next;
    position_.next += size;
    return memory;
  }

  Mark mark() const { return position_; }
  // Frees everything made since the mark.
  void rewind(const Mark& mark) { position_ = mark; }

 private:
  static constexpr std::size_t kAlignment = 8;

  struct Block {
    std::unique_ptr<std::byte[]> memory;
    std::size_t size = 0;
  };

  void open_block(std::size_t needed);

  std::vector<Block> blocks_;
  Mark position_;
};

}  // namespace perilune::compiler
