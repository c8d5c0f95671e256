#include "runtime/string_table.h"

#include <algorithm>
#include <bit>

#include "runtime/string_hash.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// Room for the standard libraries' names.
constexpr std::size_t kMinStringSlots = 512;

// Calls `visit(offset, word)` for words that cover `size` bytes, overlapping at the end, for as
// long as it returns true. For so few bytes this beats a call to memcmp or memcpy.
template <typename Visit>
bool for_each_word(std::size_t size, Visit visit) {
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      if (!visit(at, std::uint64_t{})) return false;
    }
    return visit(size - 8, std::uint64_t{});
  }
  if (size >= 4) return visit(0, std::uint32_t{}) && visit(size - 4, std::uint32_t{});
  if (size >= 2) return visit(0, std::uint16_t{}) && visit(size - 2, std::uint16_t{});
  return size == 0 || visit(0, std::uint8_t{});
}

bool holds_text(const String& string, std::string_view text) {
  return string.length == text.size() &&
         for_each_word(text.size(), [&]<typename Word>(std::size_t at, Word) {
           return load_word<Word>(string.data() + at) == load_word<Word>(text.data() + at);
         });
}

}  // namespace

String* StringTable::intern(Vm& vm, std::string_view text) {
  if (text.size() == 1) return character(vm, static_cast<unsigned char>(text[0]));
  const std::uint32_t hash = hash_bytes(text, seed_);
  for (std::size_t slot = hash & mask_; hashes_[slot] != 0; slot = (slot + 1) & mask_) {
    if (hashes_[slot] == hash && holds_text(*strings_[slot], text)) {
      // It may be dead and waiting for the sweep.
      vm.collector.revive(strings_[slot]);
      return strings_[slot];
    }
  }
  return add(vm, text, hash);
}

String* StringTable::add_character(Vm& vm, unsigned char byte) {
  const std::string_view text(reinterpret_cast<const char*>(&byte), 1);
  characters_[byte] = add(vm, text, hash_bytes(text, seed_));
  ++character_count_;
  return characters_[byte];
}

String* StringTable::add(Vm& vm, std::string_view text, std::uint32_t hash) {
  if (count_ >= max_count_) [[unlikely]]
    make_room(vm);
  auto* string = vm.heap.make<String>(Tag::ShortString, AllocationType::String,
                                      sizeof(String) + text.size() + 1);
  string->metamethod = 0;
  string->hashed = true;
  string->hash = hash;
  string->length = text.size();
  for_each_word(text.size(), [&]<typename Word>(std::size_t at, Word) {
    std::memcpy(string->data() + at, text.data() + at, sizeof(Word));
    return true;
  });
  string->data()[text.size()] = '\0';
  place(string, hash);
  ++count_;
  return string;
}

void StringTable::place(String* string, std::uint32_t hash) {
  std::size_t slot = hash & mask_;
  while (hashes_[slot] != 0) slot = (slot + 1) & mask_;
  hashes_[slot] = hash;
  strings_[slot] = string;
}

// Later members of the run move back into the hole, so no tombstones build up.
void StringTable::erase(Removal removal) {
  const std::size_t mask = mask_;
  std::size_t hole = removal.hash & mask;
  while (hashes_[hole] != removal.hash || strings_[hole] != removal.string)
    hole = (hole + 1) & mask;
  for (std::size_t slot = (hole + 1) & mask; hashes_[slot] != 0; slot = (slot + 1) & mask) {
    const std::size_t displacement = (slot - hashes_[slot]) & mask;
    if (displacement < ((slot - hole) & mask)) continue;
    hashes_[hole] = hashes_[slot];
    strings_[hole] = strings_[slot];
    hole = slot;
  }
  hashes_[hole] = 0;
  --count_;
}

void StringTable::finish_removals() {
  for (std::size_t index = 0; index < removal_count_; ++index) erase(removals_[index]);
  removal_count_ = 0;
}

// The table is at most half full, unless memory is short: then slower searches are the lesser evil.
void StringTable::make_room(Vm& vm) {
  const auto try_to_grow = [this] {
    if (resize(std::max((mask_ + 1) * 2, kMinStringSlots))) return true;
    max_count_ = mask_ - mask_ / 8;
    return count_ < max_count_;
  };
  if (try_to_grow()) return;
  vm.collector.collect_in_emergency();
  if (count_ >= max_count_ && !try_to_grow()) raise_out_of_memory(vm);
}

void StringTable::shrink_if_sparse() {
  const std::size_t capacity = std::max(std::bit_ceil(count_ * 4), kMinStringSlots);
  if (capacity * 4 <= mask_) resize(capacity);
}

// It leaves room for a string that is being added.
void StringTable::shrink_to_fit() {
  const std::size_t capacity = std::max(std::bit_ceil(count_ + count_ / 2), kMinStringSlots);
  if (capacity <= mask_) resize(capacity);
}

bool StringTable::resize(std::size_t capacity) {
  void* memory = heap_.try_allocate_internal(capacity * kSlotSize);
  if (memory == nullptr) return false;
  String** const old_strings = strings_;
  const std::uint32_t* const old_hashes = hashes_;
  const std::size_t old_capacity = mask_ + 1;
  strings_ = static_cast<String**>(memory);
  hashes_ = reinterpret_cast<std::uint32_t*>(strings_ + capacity);
  mask_ = capacity - 1;
  max_count_ = mask_ / 2;
  std::fill_n(hashes_, capacity, 0);
  if (old_strings == nullptr) return true;
  for (std::size_t slot = 0; slot < old_capacity; ++slot) {
    if (old_hashes[slot] != 0) place(old_strings[slot], old_hashes[slot]);
  }
  heap_.free_internal(static_cast<void*>(old_strings), old_capacity * kSlotSize);
  return true;
}

StringTable::~StringTable() {
  if (strings_ != nullptr)
    heap_.free_internal(static_cast<void*>(strings_), (mask_ + 1) * kSlotSize);
}

}  // namespace perilune
