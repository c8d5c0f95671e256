// Tables: an array for the keys 1..n, and either a shape or a dictionary for the rest.
//
// A table starts with a shape, and turns into a dictionary for good when it gets a key that is not
// a short string, or one that is computed and new to its shape. Its first fields and array slots
// can follow the header in the same cell.
//
// Everything here is raw. Reading is inline; what may allocate takes the VM, and raises when memory
// runs out, leaving the table as it was.
#pragma once

#include <cstdint>

#include "runtime/dictionary.h"
#include "runtime/heap.h"
#include "runtime/shape.h"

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
    kGrewUnmeasured = 32,  // `length_hint` was set by growth, and no border has been sought since
  };
  static constexpr std::uint32_t kMaxArray = std::uint32_t{1} << 30;

  std::uint8_t flags;
  std::uint8_t field_capacity;
  Shape* shape;
  union {
    Value* fields;  // one for each key of the shape
    Dictionary* dictionary;
  };
  Table* metatable;
  Value* array;  // absent keys hold nil
  std::uint32_t array_capacity;
  std::uint32_t length_hint;  // the last border found, at most the capacity

  bool is_dictionary() const { return (flags & kIsDictionary) != 0; }
  bool in_array(std::int64_t key) const {
    return static_cast<std::uint64_t>(key) - 1 < array_capacity;
  }

  // These give the key's slot, which may hold nil, or null.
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
    if (key.tag < Tag::Table) return find_other(key);
    return is_dictionary() ? dictionary->find(key.tag, key.bits, Dictionary::hash_address(key.bits))
                           : nullptr;
  }

  template <typename Key>
  const Value& get(const Key& key) const {
    const Value* slot = find(key);
    return slot != nullptr ? *slot : kNil;
  }

  // The key is neither nil nor NaN. Key and value are reachable by the collector.
  void set(Vm& vm, const Value& key, const Value& value, KeyOrigin origin = KeyOrigin::Computed);
  void set(Vm& vm, std::int64_t key, const Value& value);
  // As `set`, for a key that `find` doesn't find.
  void insert(Vm& vm, const Value& key, const Value& value, KeyOrigin origin);

  // A border. Appending or removing one item moves it by one, so those cases are tried first.
  std::int64_t length() { return find_nearby_border() ? length_hint : search_border(); }
  bool find_nearby_border() {
    const std::uint32_t hint = length_hint;
    if (hint < array_capacity && !array[hint].is_nil()) {
      if (!is_followed_by_nil(hint + 1)) return false;
      length_hint = hint + 1;
      return true;
    }
    if (hint == 0 || !array[hint - 1].is_nil()) return is_followed_by_nil(hint);
    if (hint > 1 && array[hint - 2].is_nil()) return false;
    length_hint = hint - 1;
    return true;
  }

  // Traversal goes by position, from 0: the array, then the rest. Stores the first key and value at
  // or after `position` in `out[0]` and `out[1]`, and returns the position after it, or kEnd.
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  std::uint32_t next(std::uint32_t position, Value* out) const;
  // Where to go on after `key`, which may be nil to start; kEnd if it is not in the table.
  std::uint32_t position_after(const Value& key) const;

  // Makes room for the keys 1..capacity in the array.
  void reserve_array(Vm& vm, std::uint32_t capacity);
  // Makes this a dictionary with room for `count` more entries.
  void reserve_entries(Vm& vm, std::uint32_t count);
  void free_storage(Heap& heap) {
    if ((flags & kOwnsArray) != 0) heap.free_block(array, array_capacity * sizeof(Value));
    if ((flags & kOwnsFields) != 0) free_fields(heap);
  }

 private:
  bool is_followed_by_nil(std::uint32_t count) const {
    return count < array_capacity ? array[count].is_nil() : (flags & kHasIntegerKeys) == 0;
  }
  Value* find_other(const Value& key) const;
  std::int64_t search_border();

  Value* add_field(Vm& vm, String* key, KeyOrigin origin);
  Value* add_entry(Vm& vm, const Value& key);
  bool extend_array(Vm& vm, std::int64_t key);
  void rebalance(Vm& vm, const Value& new_key);
  void rebuild_dictionary(Vm& vm, std::uint32_t room, std::uint32_t kept_array);
  void free_fields(Heap& heap);
};
static_assert(sizeof(Table) == 48);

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

// A table of `shape`, all nil, in a single cell.
inline Table* make_table(Heap& heap, Shape* shape, std::uint32_t field_capacity,
                         std::uint32_t array_capacity, CounterCache* cache = nullptr) {
  const std::size_t slots = field_capacity + array_capacity;
  auto* table = heap.make<Table>(Tag::Table, AllocationType::Table,
                                 sizeof(Table) + slots * sizeof(Value), cache);
  auto* first = reinterpret_cast<Value*>(table + 1);
  table->flags = 0;
  table->field_capacity = static_cast<std::uint8_t>(field_capacity);
  table->shape = shape;
  table->fields = first;
  table->metatable = nullptr;
  table->array = first + field_capacity;
  table->array_capacity = array_capacity;
  table->length_hint = 0;
  for (std::size_t slot = 0; slot < slots; ++slot) first[slot].set_nil();
  return table;
}

// Stores an empty table in `destination`, a slot that the collector sees, and then makes room in it
// for so many list items and other keys.
Table* make_table(Vm& vm, Value& destination, std::uint32_t items = 0, std::uint32_t keys = 0);

}  // namespace perilune
