#include "runtime/table/dictionary.h"

#include <algorithm>
#include <new>

namespace perilune {

Dictionary* Dictionary::create(void* block, std::uint32_t capacity) {
  const std::size_t buckets = bucket_count(capacity);
  void* header = std::fill_n(static_cast<std::uint32_t*>(block), buckets, 0);
  return new (header) Dictionary{static_cast<std::uint32_t>(buckets - 1), capacity, 0, 0};
}

Value* Dictionary::find_long(String* key) {
  const std::uint32_t hash = key->long_hash();
  for (std::uint32_t link = bucket(hash & bucket_mask); link != 0;
       link = linked(link).value.spare) {
    const Value other = linked(link).key();
    if (other.tag == Tag::LongString && other.string()->hash == hash &&
        (other.string() == key || other.string()->view() == key->view())) {
      return &linked(link).value;
    }
  }
  return nullptr;
}

DictionaryEntry* Dictionary::find_for_traversal(const Value& key) {
  Value* slot = find(key);
  if (slot == nullptr) slot = find(Tag::DeadKey, key.bits, hash_of(key));
  return reinterpret_cast<DictionaryEntry*>(slot);
}

}  // namespace perilune
