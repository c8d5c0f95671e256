// Adding keys to tables, and choosing where they go.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "runtime/table.h"
#include "runtime/table_key.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// The least that each kind of storage grows to.
constexpr std::uint32_t kMinCapacity = 4;

// Fields in a table's own cell, when only their number is known.
constexpr std::uint32_t kMaxGuessedFields = 12;

std::uint32_t count_present(const Value* first, const Value* last) {
  return static_cast<std::uint32_t>(
      std::count_if(first, last, [](const Value& value) { return !value.is_nil(); }));
}

// Moves `used` values to a block for `capacity`, whether or not they were in a block.
Value* grow_values(Heap& heap, Value* values, std::uint32_t used, bool owned,
                   std::uint32_t old_capacity, std::uint32_t capacity) {
  void* block =
      heap.resize_block(owned ? values : nullptr, owned ? old_capacity * sizeof(Value) : 0,
                        capacity * sizeof(Value), AllocationType::TableStorage);
  auto* grown = static_cast<Value*>(block);
  if (!owned) std::copy_n(values, used, grown);
  for (std::uint32_t slot = used; slot < capacity; ++slot) grown[slot].set_nil();
  return grown;
}

// Counts the integer keys that an array could hold, by the power of two that it would need.
class IntegerCensus {
 public:
  void add(const Value& key) {
    if (key.is_integer() && key.bits - 1 < Table::kMaxArray) {
      ++counts_[std::bit_width(key.bits - 1)];
    }
  }

  // The largest capacity above `current` that would be more than half full, or 0.
  std::uint32_t dense_capacity(std::uint32_t current, std::uint32_t present_in_current) const {
    std::uint32_t best = 0;
    std::uint64_t present = present_in_current;
    for (std::size_t power = 0; power < counts_.size(); ++power) {
      const std::uint32_t capacity = std::uint32_t{1} << power;
      present += counts_[power];
      if (counts_[power] != 0 && capacity > current && present > capacity / 2) best = capacity;
    }
    return best;
  }

 private:
  std::array<std::uint32_t, std::bit_width(Table::kMaxArray)> counts_{};
};

}  // namespace

Table* make_table(Vm& vm, Value& destination, std::uint32_t items, std::uint32_t keys) {
  Table* table = make_table(vm.heap, vm.shapes.empty(), keys <= kMaxGuessedFields ? keys : 0,
                            items <= kMaxInlineArray ? items : 0);
  destination = Value::at(Tag::Table, table);
  if (items > kMaxInlineArray) table->reserve_array(vm, items);
  if (keys > Shape::kMaxKeys) table->reserve_entries(vm, keys);
  table->length_hint = items;
  return table;
}

void Table::set(Vm& vm, const Value& key, const Value& value, KeyOrigin origin) {
  Value* slot = find(key);
  if (slot == nullptr) return insert(vm, key, value, origin);
  *slot = value;
  vm.collector.barrier(this, value);
}

void Table::set(Vm& vm, std::int64_t key, const Value& value) { set(vm, Value::of(key), value); }

void Table::insert(Vm& vm, const Value& key, const Value& value, KeyOrigin origin) {
  if (value.is_nil()) return;
  // Either may be in storage that is about to move.
  const Value normal = normalise_key(key);
  const Value stored = value;  // NOLINT(performance-unnecessary-copy-initialization)

  Value* slot = nullptr;
  if (normal.tag == Tag::ShortString) {
    if (!is_dictionary()) slot = add_field(vm, normal.string(), origin);
  } else if (normal.is_integer() && extend_array(vm, normal.integer())) {
    slot = &array[normal.integer() - 1];
  }
  if (slot == nullptr) slot = add_entry(vm, normal);
  *slot = stored;
  vm.collector.barrier(this, stored);
}

// Null if the table has to become a dictionary.
Value* Table::add_field(Vm& vm, String* key, KeyOrigin origin) {
  const std::uint32_t count = shape->count;
  const bool may_add_shape = origin == KeyOrigin::Literal && count < Shape::kMaxKeys;
  if (!may_add_shape && vm.shapes.find_child(shape, key) == nullptr) return nullptr;
  if (count == field_capacity) {
    const auto capacity = std::clamp<std::uint32_t>(count * 2, kMinCapacity, Shape::kMaxKeys);
    // Not resized in place, because the heap's observer may look names up in this table.
    Value* const old_fields = fields;
    fields = grow_values(vm.heap, fields, count, false, count, capacity);
    if ((flags & kOwnsFields) != 0) vm.heap.free_block(old_fields, count * sizeof(Value));
    field_capacity = static_cast<std::uint8_t>(capacity);
    flags |= kOwnsFields;
  }
  // This comes last, as nothing keeps a new shape alive until the table has it.
  Shape* child = vm.shapes.add_child(vm, shape, key);
  if (child == nullptr) return nullptr;
  shape = child;
  vm.collector.barrier(this, child);
  return &fields[count];
}

Value* Table::add_entry(Vm& vm, const Value& key) {
  if (!is_dictionary() || dictionary->used == dictionary->capacity) [[unlikely]] {
    rebalance(vm, key);
    if (key.is_integer() && in_array(key.integer())) return &array[key.integer() - 1];
  }
  if (key.is_integer()) flags |= kHasIntegerKeys;
  vm.collector.barrier(this, key);
  return dictionary->append(key, Dictionary::hash_of(key));
}

// Takes the smallest keys, and the one just past an array that is at least half full.
bool Table::extend_array(Vm& vm, std::int64_t key) {
  if (key < 1) return false;
  if (key > kMinCapacity) {
    if (key != std::int64_t{array_capacity} + 1 || array_capacity >= kMaxArray) return false;
    if (count_present(array, array + array_capacity) < array_capacity / 2) return false;
  }
  reserve_array(vm, std::max(std::bit_ceil(static_cast<std::uint32_t>(key)), kMinCapacity));
  // If items are cleared before the first search for a border, stock Lua's sees past the holes.
  if (key > kMinCapacity && (key > length_hint + 1 || (flags & kGrewUnmeasured) != 0)) {
    length_hint = array_capacity;
    flags |= kGrewUnmeasured;
  }
  return true;
}

void Table::reserve_array(Vm& vm, std::uint32_t capacity) {
  if (capacity <= array_capacity) return;
  if (capacity > kMaxArray) raise_out_of_memory(vm);
  array = grow_values(vm.heap, array, array_capacity, (flags & kOwnsArray) != 0, array_capacity,
                      capacity);
  array_capacity = capacity;
  flags |= kOwnsArray;
  if ((flags & kHasIntegerKeys) == 0) return;

  flags &= ~kHasIntegerKeys;
  for (DictionaryEntry& entry : *dictionary) {
    if (entry.key_tag() != Tag::Integer) continue;
    if (in_array(entry.key().integer())) {
      array[entry.key_bits - 1] = entry.value;
      vm.collector.barrier(this, entry.value);
      entry.value.set_nil();
      entry.value.spare_tag = Tag::DeadKey;
    } else {
      flags |= kHasIntegerKeys;
    }
  }
}

void Table::reserve_entries(Vm& vm, std::uint32_t count) {
  rebuild_dictionary(vm, count, array_capacity);
}

// Makes room for one more key. Integer keys move to the array if that leaves it half full, and out
// of an array that has emptied, as a queue's does.
void Table::rebalance(Vm& vm, const Value& new_key) {
  std::uint32_t room = 1;
  std::uint32_t kept_array = array_capacity;
  if ((flags & kHasIntegerKeys) != 0 || new_key.is_integer()) {
    IntegerCensus census;
    census.add(new_key);
    if (is_dictionary()) {
      for (const DictionaryEntry& entry : *dictionary) {
        if (!entry.value.is_nil()) census.add(entry.key());
      }
    }
    // Counting the array takes long, so first see whether even a full one would grow.
    if (census.dense_capacity(array_capacity, array_capacity) != 0) {
      const std::uint32_t present = count_present(array, array + array_capacity);
      if (const std::uint32_t capacity = census.dense_capacity(array_capacity, present)) {
        reserve_array(vm, capacity);
        kept_array = length_hint = capacity;
        if (!is_dictionary() && new_key.is_integer() && in_array(new_key.integer())) return;
      } else if (present < array_capacity / 4 && (flags & kOwnsArray) != 0) {
        kept_array = 0;
      } else {
        room += array_capacity / 64;  // so that the count is not soon repeated
      }
    }
  }
  rebuild_dictionary(vm, room, kept_array);
}

// `kept_array` is the array's capacity, or 0 to move its items to the dictionary too.
void Table::rebuild_dictionary(Vm& vm, std::uint32_t room, std::uint32_t kept_array) {
  std::uint64_t present = count_present(array + kept_array, array + array_capacity);
  if (is_dictionary()) {
    for (const DictionaryEntry& entry : *dictionary) present += entry.value.is_nil() ? 0 : 1;
  } else {
    present += count_present(fields, fields + shape->count);
  }
  // The slack keeps a table whose keys come and go from being rebuilt for each of them.
  const std::uint64_t wanted =
      std::bit_ceil(std::max<std::uint64_t>(present + present / 4 + room, kMinCapacity));
  if (wanted > Dictionary::kMaxCapacity) raise_out_of_memory(vm);
  const auto capacity = static_cast<std::uint32_t>(wanted);
  Dictionary* rebuilt = Dictionary::create(
      vm.heap.allocate_block(Dictionary::block_size(capacity), AllocationType::TableStorage),
      capacity);

  std::uint8_t new_flags = (flags & ~kHasIntegerKeys) | kIsDictionary | kOwnsFields;
  const auto keep = [&](const Value& key, const Value& value) {
    if (value.is_nil()) return;
    if (key.is_integer()) new_flags |= kHasIntegerKeys;
    *rebuilt->append(key, Dictionary::hash_of(key)) = value;
  };
  if (kept_array != array_capacity) {
    for (std::int64_t key = 1; key <= array_capacity; ++key) keep(Value::of(key), array[key - 1]);
    vm.heap.free_block(array, array_capacity * sizeof(Value));
    new_flags &= ~kOwnsArray;
    array = nullptr;
    array_capacity = length_hint = 0;
  }
  if (is_dictionary()) {
    for (const DictionaryEntry& entry : *dictionary) keep(entry.key(), entry.value);
  } else {
    for (int slot = 0; slot < shape->count; ++slot)
      keep(Value::of(shape->keys[slot]), fields[slot]);
  }
  if ((flags & kOwnsFields) != 0) free_fields(vm.heap);
  flags = new_flags;
  shape = vm.shapes.none();
  field_capacity = 0;
  dictionary = rebuilt;
  vm.collector.table_rearranged(this);
}

void Table::free_fields(Heap& heap) {
  if (is_dictionary()) {
    heap.free_block(dictionary->block(), Dictionary::block_size(dictionary->capacity));
  } else {
    heap.free_block(fields, field_capacity * sizeof(Value));
  }
}

}  // namespace perilune
