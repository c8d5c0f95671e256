// Finding keys.

#include "runtime/table/table.h"

#include "runtime/table/table_key.h"

namespace perilune {

Value* Table::find_other(const Value& key) const {
  const Value normal = normalise_key(key);
  if (normal.is_integer()) return find(normal.integer());
  return is_dictionary() ? dictionary->find(normal) : nullptr;
}

std::uint32_t Table::position_after(const Value& key) const {
  if (key.is_nil()) return 0;
  const Value normal = normalise_key(key);
  if (normal.is_integer() && in_array(normal.integer())) {
    return static_cast<std::uint32_t>(normal.integer());
  }
  if (is_dictionary()) {
    const DictionaryEntry* entry = dictionary->find_for_traversal(normal);
    if (entry == nullptr) return kEnd;
    return array_capacity + static_cast<std::uint32_t>(entry - dictionary->begin()) + 1;
  }
  const int slot = key.tag == Tag::ShortString ? shape->find(key.string()) : Shape::kAbsent;
  return slot == Shape::kAbsent ? kEnd : array_capacity + slot + 1;
}

}  // namespace perilune
