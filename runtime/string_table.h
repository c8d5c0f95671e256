// The set of interned strings.
//
// Open addressing, with the hashes in an array of their own: a search touches no string but the one
// it finds, and growing touches none. The table holds its strings weakly, and its own memory is not
// part of `collectgarbage("count")`.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/heap.h"
#include "runtime/string.h"

namespace perilune {

class StringTable {
 public:
  explicit StringTable(std::uint32_t seed) : seed_(seed) {}

  // `text` is at most kMaxShortString long. Both raise when memory runs out.
  String* intern(Vm& vm, std::string_view text);
  String* character(Vm& vm, unsigned char byte) {
    String* known = characters_[byte];
    return known != nullptr ? known : add_character(vm, byte);
  }
  // Null if that string has not been needed yet. Once made, it is never collected.
  String* known_character(unsigned char byte) const { return characters_[byte]; }
  const std::array<String*, 256>& characters() const { return characters_; }

  // Removal is in batches, so that the cache misses of a large table overlap. The string may be
  // freed at once, but nothing may be interned until `finish_removals`.
  void remove(const String* string) {
    __builtin_prefetch(&hashes_[string->hash & mask_]);
    __builtin_prefetch(&strings_[string->hash & mask_]);
    removals_[removal_count_++] = {string, string->hash};
    if (removal_count_ == removals_.size()) finish_removals();
  }
  void finish_removals();
  void shrink_if_sparse(const Allocator& allocator);
  void free_storage(const Allocator& allocator);

  std::size_t count() const { return count_; }
  std::uint32_t seed() const { return seed_; }

 private:
  static constexpr std::size_t kSlotSize = sizeof(String*) + sizeof(std::uint32_t);

  struct Removal {
    const String* string;
    std::uint32_t hash;
  };

  void erase(Removal removal);
  String* add_character(Vm& vm, unsigned char byte);
  String* add(Vm& vm, std::string_view text, std::uint32_t hash);
  void place(String* string, std::uint32_t hash);
  void move_to(void* memory, std::size_t capacity, const Allocator& allocator);

  std::uint32_t no_hashes_ = 0;          // stands in for the array until there is one
  std::uint32_t* hashes_ = &no_hashes_;  // zero marks an empty slot
  String** strings_ = nullptr;
  std::size_t mask_ = 0;
  std::size_t count_ = 0;
  std::uint32_t seed_;
  std::array<String*, 256> characters_{};
  std::array<Removal, 32> removals_{};
  std::size_t removal_count_ = 0;
};

}  // namespace perilune
