#include "runtime/table/table_site.h"

#include <algorithm>
#include <bit>

#include "runtime/vm.h"

namespace perilune {
namespace {

// The most that a site adds to a cell on the evidence of earlier tables.
constexpr std::uint32_t kMaxLearnedFields = 20;
constexpr std::uint32_t kMaxLearnedItems = 8;

// Looking at a table costs about as much as making four.
constexpr int kMaxWatchInterval = 1000;
// Room that a table doesn't use is lost for as long as it lives. This much doubles an empty one.
constexpr int kMaxUnusedSlots = 4;

// Enough for half of the tables seen, unless that would be far too much for the smallest.
std::uint8_t predict(std::array<std::uint8_t, TableSite::kObservations> seen, int count) {
  std::sort(seen.begin(), seen.begin() + std::min(count, TableSite::kObservations));
  return seen[count / 2] <= seen[0] + kMaxUnusedSlots ? seen[count / 2] : seen[0];
}

void remember(std::array<std::uint8_t, TableSite::kObservations>& seen, std::uint32_t latest) {
  std::shift_right(seen.begin(), seen.end(), 1);
  seen[0] = static_cast<std::uint8_t>(latest);
}

}  // namespace

void TableSite::construct(Vm& vm, Prototype& owner, Value& destination) {
  unwatched = 0;
  if (shape == nullptr) find_shape(vm, owner);
  const bool fits_in_cell =
      items <= kMaxInlineArray && other_keys == 0 && shape->count == keys.size();
  if (fits_in_cell && last_table != nullptr && last_marks == vm.collector.marks_finished()) {
    observe(*last_table);
  }
  Table* table = make_table(vm.heap, shape, layout);
  destination = Value::at(Tag::Table, table);
  last_table = table;
  last_marks = vm.collector.marks_finished();

  if (items > layout.array_capacity) table->reserve_list(vm, items);
  table->length_hint = items;
  if (other_keys != 0) table->promise_keys(static_cast<std::uint32_t>(keys.size()) + other_keys);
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
    Shape* child = key->is_short() ? vm.shapes.add_key(vm, found, key) : nullptr;
    if (child == nullptr) break;
    found = vm.shapes.pinned = child;
  }
  shape = found;
  shape->shared = true;
  vm.shapes.pinned = nullptr;
  vm.collector.barrier(&owner, shape);
  layout.field_capacity = shape->count;
  layout.array_capacity = static_cast<std::uint8_t>(items <= kMaxInlineArray ? items : 0);
}

void TableSite::observe(const Table& table) {
  std::uint32_t used = table.array_capacity <= kMaxLearnedItems ? table.array_capacity : 0;
  while (used > 0 && table.array[used - 1].is_nil()) --used;
  remember(seen_items, used > items ? std::bit_ceil(used) : items);
  const std::uint32_t fields = table.shape->count;
  remember(seen_fields,
           std::max<std::uint32_t>(fields <= kMaxLearnedFields ? fields : 0, shape->count));
  if (observations < kObservations) ++observations;

  const TableLayout old = layout;
  const std::uint8_t room = predict(seen_items, observations);
  layout.field_capacity = predict(seen_fields, observations);
  if (items == 0) {
    layout.array_capacity = std::min<std::uint8_t>(room, Table::kFirstArray);
    layout.flags = room != 0 ? Table::kOnlyAppended : 0;
  }
  layout.spare_slots = room - layout.array_capacity;

  if (observations < kObservations) return;
  const bool changed =
      layout.field_capacity != old.field_capacity || room != old.array_capacity + old.spare_slots;
  watch_interval =
      changed ? watch_interval / 2 : std::min(watch_interval * 4 + 7, kMaxWatchInterval);
  // Unevenly, so that the tables watched are not in step with a loop that makes several kinds.
  jitter = static_cast<std::uint8_t>(jitter * 77 + 1);
  unwatched = watch_interval + jitter / 16;
}

}  // namespace perilune
