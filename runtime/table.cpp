// Finding keys and borders.

#include "runtime/table.h"

#include <limits>

#include "runtime/table_key.h"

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

// Programs lean on which border they get when there are several. As in stock Lua, a full last slot
// wins, then the one before it, and otherwise bisection decides.
std::int64_t Table::search_border() {
  flags &= ~kGrewUnmeasured;
  // `present` is zero or has a value, and `absent` has none.
  std::int64_t present = 0;
  std::int64_t absent = array_capacity;
  if (array_capacity == 0 || !array[array_capacity - 1].is_nil()) {
    present = length_hint = array_capacity;
    constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
    for (absent = present + 1; !get(absent).is_nil();) {
      if (absent == kLargest) return absent;
      present = absent;
      absent = absent > kLargest / 2 ? kLargest : absent * 2;
    }
  } else if (length_hint > 0) {
    (array[length_hint - 1].is_nil() ? absent : present) = length_hint;
  } else if (array_capacity > 1 && !array[array_capacity - 2].is_nil()) {
    present = array_capacity - 1;
  }
  while (absent - present > 1) {
    const std::int64_t middle = present + (absent - present) / 2;
    (get(middle).is_nil() ? absent : present) = middle;
  }
  if (present <= array_capacity) length_hint = static_cast<std::uint32_t>(present);
  return present;
}

}  // namespace perilune
