// Adding keys to tables, and the storage that holds them.

#include <algorithm>
#include <bit>

#include "runtime/table/table.h"
#include "runtime/table/table_key.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// The least that fields and dictionaries grow to. Only a table's first dictionary may be smaller,
// as many sets never get a second key.
constexpr std::uint32_t kMinCapacity = 4;

// Fields in a table's own cell, when only their number is known.
constexpr std::uint32_t kMaxGuessedFields = 12;

inline Value* copy_to_new_block(Heap& heap, const Value* values, std::size_t used,
                                std::size_t room) {
  auto* block =
      static_cast<Value*>(heap.allocate_block(room * sizeof(Value), AllocationType::TableStorage));
  std::copy_n(values, used, block);
  return block;
}

void fill_with_nil(Value* first, Value* last) {
#pragma GCC unroll 4
  for (; first != last; ++first) first->set_nil();
}

}  // namespace

Table* make_table(Vm& vm, Value& destination, std::uint32_t items, std::uint32_t keys) {
  TableLayout layout{};
  if (keys <= kMaxGuessedFields) layout.field_capacity = static_cast<std::uint8_t>(keys);
  if (items <= kMaxInlineArray) layout.array_capacity = static_cast<std::uint8_t>(items);
  Table* table = make_table(vm.heap, vm.shapes.empty(), layout);
  destination = Value::at(Tag::Table, table);
  if (items > kMaxInlineArray) table->reserve_list(vm, items);
  if (keys > Shape::kMaxKeys) table->reserve_entries(vm, keys);
  table->length_hint = items;
  table->promise_keys(keys);
  return table;
}

void Table::set(Vm& vm, const Value& key, const Value& value, KeyOrigin origin) {
  Value* slot = find(key);
  if (slot == nullptr || is_watched(slot)) return insert(vm, key, value, origin);
  *slot = value;
  vm.collector.barrier(this, value);
}

void Table::set(Vm& vm, std::int64_t key, const Value& value) { set(vm, Value::of(key), value); }

void Table::insert(Vm& vm, const Value& key, const Value& value, KeyOrigin origin) {
  // Either may be in storage that is about to move.
  const Value normal = normalise_key(key);
  const Value stored = value;  // NOLINT(performance-unnecessary-copy-initialization)

  Value* slot = nullptr;
  if (normal.is_integer()) {
    const bool is_new = !in_array(normal.integer());
    if (is_new && stored.is_nil()) return;
    slot = is_new && (flags & kHasIntegerKeys) != 0 && has_room_beside(dictionary->used)
               ? add_entry(vm, normal)
               : place_integer_key(vm, normal.integer(), stored.is_nil());
    if (slot == nullptr) return;
  } else {
    if (stored.is_nil()) return;
    if (list_may_need_resizing() && !has_room_for_key()) {
      resize_list_for(vm, normal);
    }
    if (normal.tag == Tag::ShortString && !is_dictionary() &&
        (origin == KeyOrigin::Literal ||
         vm.shapes.find_branch(shape, normal.string()) != nullptr)) {
      slot = add_field(vm, normal.string());
    }
    if (slot == nullptr) slot = add_entry(vm, normal);
  }
  *slot = stored;
  vm.collector.barrier(this, stored);
}

// Null if the table has to become a dictionary.
Value* Table::add_field(Vm& vm, String* key) {
  const std::uint32_t count = shape->count;
  if (count == Shape::kMaxKeys) return nullptr;
  if (vm.shapes.is_crowded() && shape->shared && vm.shapes.find_child(shape, key) == nullptr) {
    return nullptr;
  }
  if (count == field_capacity) {
    const auto capacity = std::clamp<std::uint64_t>(
        promised_keys() > count ? promised_keys() : count * 2, kMinCapacity, Shape::kMaxKeys);
    // Not resized in place, because the heap's observer may look names up in this table.
    Value* const old_fields = fields;
    fields = copy_to_new_block(vm.heap, fields, count, capacity);
    fill_with_nil(fields + count, fields + capacity);
    if ((flags & kOwnsFields) != 0) vm.heap.free_block(old_fields, count * sizeof(Value));
    field_capacity = static_cast<std::uint8_t>(capacity);
    flags |= kOwnsFields;
  }
  // This comes last, as nothing keeps a new shape alive until the table has it.
  Shape* child = vm.shapes.find_child(shape, key);
  if (child == nullptr) child = vm.shapes.add_key(vm, shape, key);
  if (child == nullptr) return nullptr;
  shape = child;
  vm.collector.barrier(this, child);
  return &fields[count];
}

Value* Table::add_entry(Vm& vm, const Value& key) {
  if (!is_dictionary()) [[unlikely]] {
    const std::uint64_t expected = std::min<std::uint64_t>(promised_keys(), Shape::kMaxKeys);
    reserve_entries(vm, expected > shape->count ? expected - shape->count : 1);
  } else if (dictionary->used == dictionary->capacity) [[unlikely]] {
    reserve_entries(vm, 1);
  }
  if (key.is_integer()) flags |= kHasIntegerKeys;
  vm.collector.barrier(this, key);
  return dictionary->append(key, Dictionary::hash_of(key));
}

// If the spare slots are too few, the array moves to a block of `room` slots.
void Table::grow_array(Vm& vm, std::uint32_t capacity, std::uint32_t room) {
  if (capacity <= array_room()) {
    room = static_cast<std::uint32_t>(array_room());
  } else if ((flags & kOwnsArray) != 0) {
    array = static_cast<Value*>(vm.heap.resize_block(
        array, array_room() * sizeof(Value), room * sizeof(Value), AllocationType::TableStorage));
  } else {
    array = copy_to_new_block(vm.heap, array, array_capacity, room);
    flags |= kOwnsArray;
  }
  fill_with_nil(array + array_capacity, array + capacity);
  array_capacity = capacity;
  spare_slots = static_cast<std::uint8_t>(room - capacity);
  if ((flags & kHasIntegerKeys) != 0) take_items_from_dictionary(vm);
}

void Table::take_items_from_dictionary(Vm& vm) {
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

// The items past `capacity` go to the dictionary. All that may raise comes before any change.
void Table::shrink_array(Vm& vm, std::uint32_t capacity) {
  const std::uint32_t leaving = count_present(array + capacity, array + array_capacity);
  if (leaving != 0 && (!is_dictionary() || dictionary->capacity - dictionary->used < leaving)) {
    reserve_entries(vm, leaving + 1);
  }
  const bool moves = (flags & kOwnsArray) != 0 && (capacity == 0 || array_room() > kMaxShortList);
  Value* kept = moves ? nullptr : array;
  if (moves && capacity != 0) kept = copy_to_new_block(vm.heap, array, capacity, capacity);

  for (std::int64_t key = capacity + 1; leaving != 0 && key <= array_capacity; ++key) {
    if (array[key - 1].is_nil()) continue;
    *dictionary->append(Value::of(key), Dictionary::hash_integer(key)) = array[key - 1];
    flags |= kHasIntegerKeys;
  }
  if (moves) vm.heap.free_block(array, array_room() * sizeof(Value));
  if (kept == nullptr) flags &= ~kOwnsArray;
  array = kept;
  spare_slots = static_cast<std::uint8_t>(moves ? 0 : array_room() - capacity);
  array_capacity = capacity;
  unlisted_slots = 0;
  flags &= ~kHasGaps;
  length_hint = std::min(length_hint, capacity);
  vm.collector.table_rearranged(this);
}

void Table::reserve_entries(Vm& vm, std::uint32_t count) {
  std::uint64_t present = 0;
  if (is_dictionary()) {
    for (const DictionaryEntry& entry : *dictionary) present += entry.value.is_nil() ? 0 : 1;
  } else {
    present = count_present(fields, fields + shape->count);
  }
  // The slack keeps a table whose keys come and go from being rebuilt for each of them.
  const std::uint64_t wanted = std::bit_ceil(
      std::max<std::uint64_t>(present + present / 4 + count, is_dictionary() ? kMinCapacity : 1));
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

// The dictionary has no value left.
void Table::drop_dictionary(Vm& vm) {
  free_fields(vm.heap);
  flags &= ~(kIsDictionary | kOwnsFields | kHasIntegerKeys);
  shape = vm.shapes.empty();
  fields = nullptr;
}

void Table::free_fields(Heap& heap) {
  if (is_dictionary()) {
    heap.free_block(dictionary->block(), Dictionary::block_size(dictionary->capacity));
  } else {
    heap.free_block(fields, field_capacity * sizeof(Value));
  }
}

}  // namespace perilune
