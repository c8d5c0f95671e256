// The set of interned strings.
//
// Open addressing, with the hashes in an array of their own: a search touches no string but the one
// it finds, and growing touches none. The table holds its strings weakly.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/memory/heap.h"
#include "runtime/string.h"

namespace perilune {

class StringTable {
 public:
  StringTable(Heap& heap, std::uint32_t seed) : seed_(seed), heap_(heap) {}
  StringTable(const StringTable&) = delete;
  StringTable& operator=(const StringTable&) = delete;
  ~StringTable();

  // `text` is at most kMaxShortString long. Both raise when memory runs out.
  String* intern(Vm& vm, std::string_view text);
  String* character(Vm& vm, unsigned char byte) {
    String* known = characters_[byte];
    return known != nullptr ? known : add_character(vm, byte);
  }
  // Null if that string has not been needed yet. Once made, it is never collected.
  String* known_character(unsigned char byte) const { return characters_[byte]; }
  const std::array<String*, 256>& characters() const { return characters_; }
  int character_count() const { return character_count_; }

  // Removal is in batches, so that the cache misses of a large table overlap. The string may be
  // freed at once, but nothing may be interned until `finish_removals`.
  void remove(const String* string) {
    __builtin_prefetch(&hashes_[string->hash & mask_]);
    __builtin_prefetch(&strings_[string->hash & mask_]);
    removals_[removal_count_++] = {string, string->hash};
    if (removal_count_ == removals_.size()) finish_removals();
  }
  void finish_removals();
  void shrink_if_sparse();
  void shrink_to_fit();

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
  void make_room(Vm& vm);
  bool resize(std::size_t capacity);

  std::uint32_t no_hashes_ = 0;          // stands in for the array until there is one
  std::uint32_t* hashes_ = &no_hashes_;  // zero marks an empty slot
  String** strings_ = nullptr;
  std::size_t mask_ = 0;
  std::size_t count_ = 0;
  std::size_t max_count_ = 0;
  std::uint32_t seed_;
  int character_count_ = 0;
  Heap& heap_;
  std::array<String*, 256> characters_{};
  std::array<Removal, 32> removals_{};
  std::size_t removal_count_ = 0;
};

}  // namespace perilune
