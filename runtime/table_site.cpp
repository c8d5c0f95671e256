#include "runtime/table_site.h"

#include <algorithm>

#include "runtime/vm.h"

namespace perilune {
namespace {

// The most that a site adds to a cell on the evidence of earlier tables.
constexpr std::uint32_t kMaxLearnedFields = 20;
constexpr std::uint32_t kMaxLearnedItems = 8;

std::uint8_t median_of(std::array<std::uint8_t, TableSite::kObservations> values, int count) {
  std::nth_element(values.begin(), values.begin() + count / 2, values.begin() + count);
  return values[count / 2];
}

}  // namespace

void TableSite::construct(Vm& vm, Prototype& owner, Value& destination) {
  if (shape == nullptr) find_shape(vm, owner);
  const bool fits_in_cell =
      items <= kMaxInlineArray && other_keys == 0 && shape->count == keys.size();
  if (fits_in_cell && !settled && last_table != nullptr &&
      last_marks == vm.collector.marks_finished()) {
    observe(*last_table);
  }
  Table* table = make_table(vm.heap, shape, field_capacity, array_capacity);
  destination = Value::at(Tag::Table, table);
  last_table = table;
  last_marks = vm.collector.marks_finished();

  if (items > array_capacity) table->reserve_array(vm, items);
  table->length_hint = items;
  // A few other keys may well be small integers, which need no dictionary.
  const auto unshaped = static_cast<std::uint32_t>(keys.size()) - shape->count;
  if (unshaped != 0 || other_keys > kMaxLearnedItems) {
    table->reserve_entries(vm, static_cast<std::uint32_t>(keys.size()) + other_keys);
  }
}

void TableSite::find_shape(Vm& vm, Prototype& owner) {
  Shape* found = vm.shapes.empty();
  const bool can_have_shape = keys.size() <= Shape::kMaxKeys && other_keys <= kMaxLearnedItems;
  for (const std::int32_t constant : keys.first(can_have_shape ? keys.size() : 0)) {
    String* key = owner.constants[constant].string();
    Shape* child = key->is_short() ? vm.shapes.add_child(vm, found, key) : nullptr;
    if (child == nullptr) break;
    found = vm.shapes.pinned = child;
  }
  shape = found;
  vm.shapes.pinned = nullptr;
  vm.collector.barrier(&owner, shape);
  field_capacity = shape->count;
  array_capacity = static_cast<std::uint8_t>(items <= kMaxInlineArray ? items : 0);
}

void TableSite::observe(const Table& table) {
  std::uint32_t used = table.array_capacity <= kMaxInlineArray ? table.array_capacity : 0;
  while (used > 0 && table.array[used - 1].is_nil()) --used;
  seen_items[observations] = static_cast<std::uint8_t>(used <= kMaxLearnedItems ? used : 0);
  seen_fields[observations] = table.shape->count <= kMaxLearnedFields ? table.shape->count : 0;
  ++observations;

  field_capacity = std::max(shape->count, median_of(seen_fields, observations));
  array_capacity = std::max(static_cast<std::uint8_t>(items), median_of(seen_items, observations));
  settled = observations == kObservations;
}

}  // namespace perilune
