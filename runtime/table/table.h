// Tables: an array for the keys 1..n, and either a shape or a dictionary for the rest.
//
// A table starts with a shape, and turns into a dictionary when it gets a key that is not a short
// string, or one that is computed and new to its shape. Its first fields and array slots can follow
// the header in the same cell.
//
// A list with holes has several borders, and the manual lets `#` give any of them. Programs rely on
// the one that stock Lua gives, which depends on how the list came about. Two numbers hold as much
// of that history as matters: `list_size`, and `length_hint`, where the search for a border starts.
// table_list.cpp has the rules for the first, and table_length.cpp the search.
//
// Everything here is raw. Reading is inline; what may allocate takes the VM, and raises when memory
// runs out, leaving the table as it was.
#pragma once

#include <bit>
#include <cstdint>

#include "runtime/memory/heap.h"
#include "runtime/table/dictionary.h"
#include "runtime/table/shape.h"

namespace perilune {

// Only keys that are written in a program may create shapes; data would create them without end.
enum class KeyOrigin : std::uint8_t { Computed, Literal };

struct Table : Object {
  enum Flag : std::uint8_t {
    kIsDictionary = 1,
    kOwnsFields = 2,  // they are a block, not part of the cell
    kOwnsArray = 4,
    kHasIntegerKeys = 8,  // the dictionary may have some
    kHasFinalizer = 16,
    // The array has at most four slots, and has only ever been given the keys 1, 2 and so on up to
    // `length_hint`. Most lists end their lives like this, so their `list_size` is not worked out.
    kOnlyAppended = 32,
    kHasGaps = 64,  // some unlisted slots may never have had a value
  };
  static constexpr std::uint32_t kMaxArray = std::uint32_t{1} << 30;
  // The least that an array grows to, and the most that one with kOnlyAppended has.
  static constexpr std::uint32_t kFirstArray = 4;

  std::uint8_t flags;
  std::uint8_t field_capacity;
  std::uint8_t spare_slots;     // allocated after the array, for it to grow into
  std::uint8_t unlisted_slots;  // at the end of the array; see `list_size`
  std::uint8_t promised_width;  // see `promise_keys`
  Shape* shape;
  union {
    Value* fields;  // one for each key of the shape
    Dictionary* dictionary;
  };
  Table* metatable;
  Value* array;  // absent keys hold nil
  std::uint32_t array_capacity;
  std::uint32_t length_hint;  // at most the capacity

  bool is_dictionary() const { return (flags & kIsDictionary) != 0; }
  bool in_array(std::int64_t key) const {
    return static_cast<std::uint64_t>(key) - 1 < array_capacity;
  }

  // The keys up to this one are the list; the rest count as other keys, even if the array has them.
  std::uint32_t list_size() const { return array_capacity - unlisted_slots; }

  // These give the key's slot, which may hold nil, or null. For storing, see `allow_store`.
  Value* find(const String* short_key) const {
    if (is_dictionary()) return dictionary->find(short_key);
    const int slot = shape->find(short_key);
    return slot == Shape::kAbsent ? nullptr : &fields[slot];
  }
  Value* find(std::int64_t key) const {
    if (in_array(key)) return &array[key - 1];
    return (flags & kHasIntegerKeys) != 0 ? dictionary->find(key) : nullptr;
  }
  Value* find(const Value& key) const {
    if (key.tag == Tag::ShortString) return find(key.string());
    if (key.is_integer()) return find(key.integer());
    return key.tag < Tag::Table ? find_other(key) : find(ObjectKey{key});
  }
  // A table, or any other key that only its address identifies.
  struct ObjectKey {
    const Value& value;
  };
  Value* find(ObjectKey key) const {
    if (!is_dictionary()) return nullptr;
    return dictionary->find(key.value.tag, key.value.bits,
                            Dictionary::hash_address(key.value.bits));
  }

  template <typename Key>
  const Value& get(const Key& key) const {
    const Value* slot = find(key);
    return slot != nullptr ? *slot : kNil;
  }

  // The key is neither nil nor NaN. Key and value are reachable by the collector.
  void set(Vm& vm, const Value& key, const Value& value, KeyOrigin origin = KeyOrigin::Computed);
  void set(Vm& vm, std::int64_t key, const Value& value);
  // As `set`, for a key that `find` doesn't find, or that is in the array.
  void insert(Vm& vm, const Value& key, const Value& value, KeyOrigin origin);

  // Whether a dictionary can have a key that is no integer appended, with nothing else to do. Both
  // its capacity and the counts at which the list's size is judged are powers of two.
  bool takes_entry_as_it_is() const {
    const std::uint32_t used = dictionary->used;
    return unlisted_slots == 0 &&
           ((used & (used - 1)) != 0 || (used < dictionary->capacity && !list_may_need_resizing()));
  }

  // Whether the caller may store `value` straight into the array, which it then must; if not, that
  // takes `set`. A store past `length_hint` is part of the list's history, so it can't go unasked.
  [[gnu::always_inline]] bool allow_store(std::int64_t key, const Value& value) {
    const std::uint64_t index = static_cast<std::uint64_t>(key) - 1;
    if (index < length_hint) [[likely]]
      return true;
    if (index != length_hint || index >= array_capacity || unlisted_slots != 0 || value.is_nil()) {
      return false;
    }
    ++length_hint;
    return true;
  }
  // The same for a run of stores that ends at the key `last`, which is in the array.
  bool allow_stores_up_to(std::uint32_t last) {
    if (last <= length_hint) return true;
    if (last > list_size() || (flags & kOnlyAppended) != 0) return false;
    length_hint = last;
    return true;
  }
  // Whether a store into a slot that `find` gave may have to change `length_hint` or `list_size`.
  bool is_watched(const Value* slot) const {
    const std::size_t index =
        (reinterpret_cast<std::uintptr_t>(slot) - reinterpret_cast<std::uintptr_t>(array)) /
        sizeof(Value);
    return index < array_capacity && index >= length_hint &&
           (index < list_size() || (flags & kHasGaps) != 0);
  }

  // A border.
  std::int64_t length() {
    const std::uint32_t found = length_in_array();
    return found != kUnknown ? found : search_border();
  }
  // These give the same without any call, or kUnknown. The first has no loop either.
  static constexpr std::uint32_t kUnknown = UINT32_MAX;
  [[gnu::always_inline]] std::uint32_t length_at_hint() const {
    const std::uint32_t hint = length_hint;
    return (hint == 0 || !array[hint - 1].is_nil()) && is_followed_by_nil(hint) ? hint : kUnknown;
  }
  [[gnu::always_inline]] std::uint32_t length_in_array() {
    const std::uint32_t hint = length_hint;
    if (hint == 0 || !array[hint - 1].is_nil()) [[likely]]
      return is_followed_by_nil(hint) ? hint : kUnknown;
    return (flags & kOnlyAppended) == 0 && unlisted_slots == 0 ? border_below(hint) : kUnknown;
  }
  // Clears the item at the length just found, which is in the array.
  void remove_last(std::uint32_t length) {
    array[length - 1].set_nil();
    if (list_size() > kMaxForgetfulList) length_hint = length - 1;
  }

  // Traversal goes by position, from 0: the array, then the rest. Stores the first key and value at
  // or after `position` in `out[0]` and `out[1]`, and returns the position after it, or kEnd.
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  std::uint32_t next(std::uint32_t position, Value* out) const;
  // Where to go on after `key`, which may be nil to start; kEnd if it is not in the table.
  std::uint32_t position_after(const Value& key) const;

  // Makes the keys 1..size the list, unless that is longer already.
  void reserve_list(Vm& vm, std::uint32_t size);
  // Notes that a constructor or a host expects `count` keys outside the list. The list's size is
  // not judged again before they have come.
  void promise_keys(std::uint32_t count) {
    promised_width = static_cast<std::uint8_t>(count == 0 ? 0 : std::bit_width(count - 1) + 1);
  }
  // Makes this a dictionary with room for `count` more entries.
  void reserve_entries(Vm& vm, std::uint32_t count);
  // The bytes of the blocks that it owns.
  std::size_t storage_bytes() const {
    const std::size_t items = (flags & kOwnsArray) != 0 ? array_room() * sizeof(Value) : 0;
    if ((flags & kOwnsFields) == 0) return items;
    return items + (is_dictionary() ? Dictionary::block_size(dictionary->capacity)
                                    : field_capacity * sizeof(Value));
  }
  void free_storage(Heap& heap) {
    if ((flags & kOwnsArray) != 0) heap.free_block(array, array_room() * sizeof(Value));
    if ((flags & kOwnsFields) != 0) free_fields(heap);
  }

 private:
  // Up to this size, a list forgets the borders that stock Lua forgets. That costs it a bisection
  // for each `#`, which a longer list can't afford.
  static constexpr std::uint32_t kMaxForgetfulList = 32;
  // A list up to this size is not worth shrinking, and its array may have unlisted slots.
  static constexpr std::uint32_t kMaxShortList = 64;

  std::size_t array_room() const { return std::size_t{array_capacity} + spare_slots; }
  std::uint64_t promised_keys() const { return (std::uint64_t{1} << promised_width) / 2; }
  bool list_may_need_resizing() const {
    return array_capacity > kMaxShortList || (flags & kHasIntegerKeys) != 0;
  }
  bool has_room_beside(std::uint32_t keys) const {
    return (keys & (keys - 1)) != 0 || keys < promised_keys();
  }
  std::uint32_t named_keys() const { return is_dictionary() ? dictionary->used : shape->count; }
  bool is_followed_by_nil(std::uint32_t count) const {
    return count < array_capacity ? array[count].is_nil() : (flags & kHasIntegerKeys) == 0;
  }
  Value* find_other(const Value& key) const;

  // In table_length.cpp, or inline below.
  bool is_in_upper_half(std::uint32_t key) const {
    return key > list_size() / 2 && (list_size() & (list_size() - 1)) == 0;
  }
  [[gnu::always_inline]] inline std::uint32_t bisect_array(std::uint32_t present,
                                                           std::uint32_t absent) const;
  [[gnu::always_inline]] inline std::uint32_t border_below(std::uint32_t absent);
  std::int64_t search_border();
  std::int64_t border_past_list() const;

  // In table_list.cpp.
  Value* place_integer_key(Vm& vm, std::int64_t key, bool clearing);
  Value* append_to_first_array(Vm& vm, std::int64_t key);
  void work_out_list_size();
  bool has_room_for_key() const;
  Value* place_unlisted(Vm& vm, std::int64_t key);
  void resize_list_for(Vm& vm, const Value& new_key);
  void set_list_size(Vm& vm, std::uint32_t size);

  // In table_growth.cpp.
  Value* add_field(Vm& vm, String* key);
  Value* add_entry(Vm& vm, const Value& key);
  void grow_array(Vm& vm, std::uint32_t capacity, std::uint32_t room);
  void take_items_from_dictionary(Vm& vm);
  void shrink_array(Vm& vm, std::uint32_t capacity);
  void drop_dictionary(Vm& vm);
  void free_fields(Heap& heap);
};
static_assert(sizeof(Table) == 48);

// The key `present` is zero or has a value, and `absent` has none.
inline std::uint32_t Table::bisect_array(std::uint32_t present, std::uint32_t absent) const {
  while (absent - present > 1) {
    const std::uint32_t middle = (present + absent) / 2;
    (array[middle - 1].is_nil() ? absent : present) = middle;
  }
  return present;
}

// Removing the last item moves the border by one, so that is tried first.
inline std::uint32_t Table::border_below(std::uint32_t absent) {
  const std::uint32_t border =
      absent == 1 || !array[absent - 2].is_nil() ? absent - 1 : bisect_array(0, absent);
  if (list_size() > kMaxForgetfulList || is_in_upper_half(border)) length_hint = border;
  return border;
}

inline std::uint32_t count_present(const Value* first, const Value* last) {
  std::uint32_t count = 0;
#pragma GCC unroll 4
  for (; first != last; ++first) count += first->is_nil() ? 0 : 1;
  return count;
}

inline std::uint32_t Table::next(std::uint32_t position, Value* out) const {
  for (; position < array_capacity; ++position) {
    if (array[position].is_nil()) continue;
    out[0] = Value::of(std::int64_t{position} + 1);
    out[1] = array[position];
    return position + 1;
  }
  std::uint32_t index = position - array_capacity;
  if (is_dictionary()) {
    if (index == 0) index = dictionary->first_entry();
    for (; index < dictionary->used; ++index) {
      const DictionaryEntry& entry = dictionary->begin()[index];
      if (entry.value.is_nil()) continue;
      out[0] = entry.key();
      out[1] = entry.value;
      return array_capacity + index + 1;
    }
    return kEnd;
  }
  for (; index < shape->count; ++index) {
    if (fields[index].is_nil()) continue;
    out[0] = Value::at(Tag::ShortString, shape->keys[index]);
    out[1] = fields[index];
    return array_capacity + index + 1;
  }
  return kEnd;
}

// False if `metatable` is null, or is sure to have none of these metamethods (see `bit_of`).
inline bool may_define(const Table* metatable, std::uint32_t metamethods) {
  return metatable != nullptr && (metatable->shape->metamethods & metamethods) != 0;
}

// The most array slots that share a table's cell.
inline constexpr std::uint32_t kMaxInlineArray = 16;

// What follows a new table's header in its cell. The members become the table's own.
struct TableLayout {
  std::uint8_t flags;
  std::uint8_t field_capacity;
  std::uint8_t spare_slots;
  std::uint8_t array_capacity;
};

// A table of `shape`, all nil, in a single cell.
inline Table* make_table(Heap& heap, Shape* shape, const TableLayout& layout,
                         CounterCache* cache = nullptr) {
  const std::size_t slots = layout.field_capacity + layout.array_capacity;
  auto* table =
      heap.make<Table>(Tag::Table, AllocationType::Table,
                       sizeof(Table) + (slots + layout.spare_slots) * sizeof(Value), cache);
  const TableLayout copy = layout;  // so that the stores below can't change it
  auto* first = reinterpret_cast<Value*>(table + 1);
  table->flags = copy.flags;
  table->field_capacity = copy.field_capacity;
  table->spare_slots = copy.spare_slots;
  table->unlisted_slots = 0;
  table->promised_width = 0;
  table->shape = shape;
  table->fields = first;
  table->metatable = nullptr;
  table->array = first + copy.field_capacity;
  table->array_capacity = copy.array_capacity;
  table->length_hint = 0;
  for (std::size_t slot = 0; slot < slots; ++slot) first[slot].set_nil();
  return table;
}

// Stores an empty table in `destination`, a slot that the collector sees, and then makes room in it
// for so many list items and other keys.
Table* make_table(Vm& vm, Value& destination, std::uint32_t items = 0, std::uint32_t keys = 0);

}  // namespace perilune
