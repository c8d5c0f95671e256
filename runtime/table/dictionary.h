// The storage of a table whose keys fit neither its array nor a shape.
//
// Entries stand in insertion order, chained from a separate array of buckets. So adding one is an
// append, traversal is a scan, and `pairs` gives the same order in every run. A cleared entry keeps
// its place, with a nil value, until the dictionary is rebuilt: `next` can go on from it.
//
// One block holds the buckets, then this header, then the entries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/string.h"
#include "runtime/value.h"

namespace perilune {

// The key's tag and the chain's link are in the value's spare bytes.
struct DictionaryEntry {
  Value value;
  std::uint64_t key_bits;

  Tag key_tag() const { return value.spare_tag; }
  Value key() const { return {key_tag(), key_bits}; }
  // Lets the collector free the key of a cleared entry.
  void forget_key() {
    if (key_tag() >= Tag::ShortString) value.spare_tag = Tag::DeadKey;
  }
};

// Keys are normalised: not nil, not NaN, no float that equals an integer, zero bits for booleans.
struct Dictionary {
  static constexpr std::uint32_t kMaxCapacity = std::uint32_t{1} << 30;

  std::uint32_t bucket_mask;
  std::uint32_t capacity;
  std::uint32_t used;
  std::uint32_t retired;  // this many entries at the start are cleared, and their keys forgotten

  static std::size_t block_size(std::uint32_t capacity) {
    return bucket_count(capacity) * sizeof(std::uint32_t) + sizeof(Dictionary) +
           capacity * sizeof(DictionaryEntry);
  }
  // `capacity` is a power of two.
  static Dictionary* create(void* block, std::uint32_t capacity);
  void* block() { return &bucket(bucket_mask); }

  DictionaryEntry* begin() { return reinterpret_cast<DictionaryEntry*>(this + 1); }
  DictionaryEntry* end() { return begin() + used; }

  std::size_t index_of(const Value* slot) {
    return reinterpret_cast<const DictionaryEntry*>(slot) - begin();
  }

  // Where a traversal starts. Programs drain a table by taking its first key again and again, which
  // would be quadratic if each search passed all the entries cleared so far.
  std::uint32_t first_entry() {
    if (used <= kMaxUnretired) return 0;
    for (; retired < used && begin()[retired].value.is_nil(); ++retired) {
      begin()[retired].value.spare_tag = Tag::DeadKey;
    }
    return retired;
  }

  // Runs of sixteen integers stay adjacent, since neighbouring keys tend to be used together.
  static std::uint32_t hash_integer(std::uint64_t bits) {
    return hash_address(bits >> 4) + static_cast<std::uint32_t>(bits & 15);
  }
  static std::uint32_t hash_address(std::uint64_t bits) {
    return static_cast<std::uint32_t>(((bits ^ bits >> 32) * 0x9e3779b97f4a7c15) >> 32);
  }
  static std::uint32_t hash_of(const Value& key) {
    if (key.tag == Tag::ShortString) return key.string()->hash;
    if (key.tag == Tag::Integer) return hash_integer(key.bits);
    return key.tag == Tag::LongString ? key.string()->long_hash() : hash_address(key.bits);
  }

  // These give the key's slot, which may hold nil, or null.
  Value* find(Tag tag, std::uint64_t bits, std::uint32_t hash) {
    for (std::uint32_t link = bucket(hash & bucket_mask); link != 0;) {
      DictionaryEntry& entry = linked(link);
      if (entry.key_bits == bits && entry.key_tag() == tag) [[likely]]
        return &entry.value;
      link = entry.value.spare;
    }
    return nullptr;
  }
  Value* find(const String* short_key) {
    return find(Tag::ShortString, reinterpret_cast<std::uintptr_t>(short_key), short_key->hash);
  }
  Value* find(std::int64_t key) {
    const auto bits = static_cast<std::uint64_t>(key);
    return find(Tag::Integer, bits, hash_integer(bits));
  }
  Value* find(const Value& key) {
    return key.tag == Tag::LongString ? find_long(key.string())
                                      : find(key.tag, key.bits, hash_of(key));
  }
  // Also finds a key that was cleared and then forgotten.
  DictionaryEntry* find_for_traversal(const Value& key);

  // There is room, and the key is absent. The caller fills the slot.
  Value* append(const Value& key, std::uint32_t hash) {
    DictionaryEntry& entry = begin()[used];
    std::uint32_t& chain = bucket(hash & bucket_mask);
    entry.key_bits = key.bits;
    entry.value.spare_tag = key.tag;
    entry.value.spare = chain;
    chain = ++used;
    return &entry.value;
  }

 private:
  // A smaller dictionary is quick to scan, and better off reusing its cleared entries.
  static constexpr std::uint32_t kMaxUnretired = 32;

  Value* find_long(String* key);
  // Spare buckets shorten the chains, and cost little while the dictionary is small.
  static std::size_t bucket_count(std::uint32_t capacity) {
    return capacity <= 4096 ? capacity * 2 : capacity;
  }
  std::uint32_t& bucket(std::size_t index) {
    return *(reinterpret_cast<std::uint32_t*>(this) - 1 - index);
  }
  // A link is one more than an entry's index, so that zero ends a chain.
  DictionaryEntry& linked(std::size_t link) { return begin()[link - 1]; }
};

}  // namespace perilune
