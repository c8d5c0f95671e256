#include "vm/compiler/arena.h"

#include <algorithm>

namespace perilune::compiler {
namespace {

// Blocks double from a size that suits a one-line chunk up to 1 MiB.
constexpr std::size_t kFirstBlockSize = 2048;
constexpr std::size_t kBlockDoublings = 9;

}  // namespace

void Arena::open_block(std::size_t needed) {
  const std::size_t index = position_.blocks_in_use;
  if (index == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[index];
  if (block.size < needed) {
    const std::size_t size = std::max(needed, kFirstBlockSize << std::min(index, kBlockDoublings));
    block = {std::make_unique_for_overwrite<std::byte[]>(size), size};
  }
  position_ = {index + 1, block.memory.get(), block.memory.get() + block.size};
}

}  // namespace perilune::compiler
