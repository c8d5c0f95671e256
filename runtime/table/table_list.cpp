// Where integer keys go, and how long a table's list is.
//
// The list's size decides which border `#` finds, so it changes when stock Lua's array does. That
// can be watched with `collectgarbage("count")`, and it comes down to two rules:
//
// - The keys outside the list have room for a power of two of them. The list's size is judged when
//   one more arrives than there is room for.
// - It then becomes the largest power of two that would be more than half full.
//
// So `t[1], t[3], t[4]` makes a list of four, as the key 4 finds the room for one key taken, while
// `t[1], t[3]` leaves a list of one. A small key that the rules leave outside the list still gets a
// slot in the array, an unlisted one, since a dictionary would cost the table its shape. Only a
// table without integer keys in its dictionary has such slots.

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/table/table.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// Counts the integer keys that a list could hold, by the power of two that it would need.
class IntegerCensus {
 public:
  void add(const Value& key) {
    if (!key.is_integer() || key.bits - 1 >= Table::kMaxArray) return;
    ++counts_[std::bit_width(key.bits - 1)];
    ++total_;
  }
  void add_array(const Value* array, std::uint32_t capacity) {
    for (std::uint32_t power = 0, done = 0; done < capacity; ++power) {
      const std::uint32_t end = std::min(std::uint32_t{1} << power, capacity);
      const std::uint32_t present = count_present(array + done, array + end);
      counts_[power] += present;
      total_ += present;
      done = end;
    }
  }

  // The largest power of two that would be more than half full, or 0.
  std::uint32_t dense_size() const {
    std::uint32_t best = 0;
    std::uint32_t present = 0;
    for (std::size_t power = 0; power < counts_.size(); ++power) {
      const std::uint32_t size = std::uint32_t{1} << power;
      if (total_ <= size / 2) break;
      present += counts_[power];
      if (present > size / 2) best = size;
    }
    return best;
  }

 private:
  std::array<std::uint32_t, std::bit_width(Table::kMaxArray)> counts_{};
  std::uint32_t total_ = 0;
};

}  // namespace

// The key is not in the dictionary. Null if it has no slot and needs none, as it is being cleared.
Value* Table::place_integer_key(Vm& vm, std::int64_t key, bool clearing) {
  if (!clearing) {
    if (Value* slot = append_to_first_array(vm, key)) return slot;
  }
  if ((flags & kOnlyAppended) != 0) work_out_list_size();
  const auto is_listed = [&] { return static_cast<std::uint64_t>(key) - 1 < list_size(); };
  if (is_listed()) {
    const auto stored = static_cast<std::uint32_t>(key);
    if (stored > length_hint) {
      length_hint = stored == length_hint + 1 || is_in_upper_half(stored) ? stored : list_size();
    }
    return &array[key - 1];
  }
  if (in_array(key) && !array[key - 1].is_nil()) return &array[key - 1];
  if (clearing) return nullptr;

  // The next item of a long list doesn't wait among the other keys, even if they have room.
  const bool continues_long_list = key == std::int64_t{array_capacity} + 1 && key > kMaxShortList &&
                                   (flags & kHasIntegerKeys) == 0;
  if (continues_long_list || !has_room_for_key()) {
    resize_list_for(vm, Value::of(key));
    if (is_listed()) return &array[key - 1];
  }
  if (Value* slot = place_unlisted(vm, key)) return slot;
  if (unlisted_slots != 0) shrink_array(vm, list_size());
  return add_entry(vm, Value::of(key));
}

// Null unless the table has kOnlyAppended, or can have it, and keeps it with this key.
Value* Table::append_to_first_array(Vm& vm, std::int64_t key) {
  if (key != std::int64_t{length_hint} + 1 || key > kFirstArray) return nullptr;
  const bool is_first_item =
      array_capacity == 0 && promised_width == 0 && (flags & kHasIntegerKeys) == 0;
  if (!is_first_item && (flags & kOnlyAppended) == 0) return nullptr;
  if (key > array_capacity) grow_array(vm, kFirstArray, kFirstArray);
  flags |= kOnlyAppended;
  return &array[length_hint++];
}

// Replays the appends. A traversal may be in progress, so the array keeps its capacity.
void Table::work_out_list_size() {
  const std::uint32_t others = named_keys();
  const std::uint32_t room = others == 0 ? 0 : std::bit_ceil(others) - others;
  std::uint32_t size = 0;
  for (std::uint32_t key = 1; key <= length_hint; ++key) {
    if (key > size + room) size = std::bit_ceil(key);
  }
  flags &= ~kOnlyAppended;
  if (std::max(size, length_hint) < array_capacity) flags |= kHasGaps;
  unlisted_slots = static_cast<std::uint8_t>(array_capacity - size);
  length_hint = size;
}

bool Table::has_room_for_key() const {
  return has_room_beside(named_keys() + count_present(array + list_size(), array + array_capacity));
}

// Null if the key is not small, or is far from the array.
Value* Table::place_unlisted(Vm& vm, std::int64_t key) {
  if (key < 1 || key > kMaxShortList || (flags & kHasIntegerKeys) != 0 ||
      key > std::max(array_capacity + 1, kFirstArray)) {
    return nullptr;
  }
  const std::uint32_t size = list_size();
  const auto last = static_cast<std::uint32_t>(key);
  if (last > array_capacity) grow_array(vm, last, std::max(std::bit_ceil(last), kFirstArray));
  for (; array_capacity > last && array[array_capacity - 1].is_nil(); ++spare_slots) {
    --array_capacity;
  }
  unlisted_slots = static_cast<std::uint8_t>(array_capacity - size);
  length_hint = std::min(length_hint, size);
  const bool fills_up = count_present(array + size, array + array_capacity) + 1 == unlisted_slots;
  flags = fills_up ? flags & ~kHasGaps : flags | kHasGaps;
  return &array[last - 1];
}

void Table::resize_list_for(Vm& vm, const Value& new_key) {
  // By far the usual case: one more item for a list without holes.
  if (new_key.is_integer() && new_key.bits == array_capacity + 1 && array_capacity < kMaxArray &&
      (flags & kHasIntegerKeys) == 0 &&
      std::none_of(
          array, array + array_capacity, [](const Value& item) { return item.is_nil(); })) {
    set_list_size(vm, std::bit_ceil(array_capacity + 1));
    promised_width = 0;
    return;
  }

  IntegerCensus census;
  census.add(new_key);
  census.add_array(array, array_capacity);
  bool has_cleared_keys = false;
  if (is_dictionary()) {
    for (const DictionaryEntry& entry : *dictionary) {
      if (entry.value.is_nil()) {
        has_cleared_keys = true;
      } else {
        census.add(entry.key());
      }
    }
  }
  const std::uint32_t old_capacity = array_capacity;
  set_list_size(vm, census.dense_size());
  // The room that the other keys now get stays theirs, even if some are cleared.
  const bool joins_list = new_key.is_integer() && new_key.bits - 1 < list_size();
  promise_keys(unlisted_slots == 0
                   ? 0
                   : named_keys() + count_present(array + list_size(), array + array_capacity) +
                         (joins_list ? 0 : 1));
  if (!is_dictionary()) return;

  if (new_key.is_integer() && in_array(new_key.integer()) &&
      std::all_of(dictionary->begin(), dictionary->end(),
                  [](const DictionaryEntry& entry) { return entry.value.is_nil(); })) {
    drop_dictionary(vm);
  } else if (has_cleared_keys) {
    // Keys come and go here, so there must be room for many before the array is counted again.
    reserve_entries(vm, 1 + array_capacity / 32);
    promise_keys(dictionary->capacity);
  } else if (array_capacity > old_capacity) {
    reserve_entries(vm, 1);  // without the entries whose items have moved to the array
  }
}

void Table::set_list_size(Vm& vm, std::uint32_t size) {
  if (size >= array_capacity) {
    if (size > array_capacity) grow_array(vm, size, std::max(size, kFirstArray));
    unlisted_slots = 0;
    flags &= ~kHasGaps;
  } else if (array_capacity <= kMaxShortList && (flags & kHasIntegerKeys) == 0) {
    unlisted_slots = static_cast<std::uint8_t>(array_capacity - size);
    flags |= kHasGaps;
  } else {
    shrink_array(vm, size);
  }
  length_hint = size;
}

void Table::reserve_list(Vm& vm, std::uint32_t size) {
  if (size > kMaxArray) raise_out_of_memory(vm);
  if (size == 0) return;
  if ((flags & kOnlyAppended) != 0) work_out_list_size();
  if (size <= list_size()) return;
  if (size > array_capacity) grow_array(vm, size, size);
  set_list_size(vm, size);
}

}  // namespace perilune
