// The table library, apart from sorting.

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "vm/auxlib/text_buffer.h"
#include "vm/stdlib/list_argument.h"
#include "vm/stdlib/module_table.h"
#include "vm/stdlib/table_sort.h"

namespace perilune {
namespace {

// Copies `count` items, which is positive. `backward` starts with the last, for an overlap.
void copy_items(lua_State* L, const ListArgument& source, std::int64_t from,
                const ListArgument& target, std::int64_t to, std::int64_t count, bool backward) {
  vm_of(L).charge(work::of_items(count));
  const std::span<Value> in = source.slots(from, from + (count - 1), ListArgument::kRead);
  const std::span<Value> out =
      in.empty() ? in : target.slots(to, to + (count - 1), ListArgument::kWrite);
  if (out.empty()) {
    for (std::int64_t step = 0; step < count; ++step) {
      const std::int64_t offset = backward ? count - 1 - step : step;
      source.push_item(from + offset);
      target.pop_into(to + offset);
    }
    return;
  }
  // An array's slots keep nothing in their padding.
  std::memmove(static_cast<void*>(out.data()), in.data(), in.size_bytes());
  if (source.table() == target.table()) return target.rearranged(out);
  for (const Value& item : out) vm_of(L).collector.barrier(target.table(), item);
}

// Whether `position` is from 1 to `last`, which may have wrapped around.
bool is_position_within(std::int64_t position, std::int64_t last) {
  return static_cast<std::uint64_t>(position) - 1 < static_cast<std::uint64_t>(last);
}

int table_insert(lua_State* L) {
  const ListArgument list(L, 1, ListArgument::kEdit);
  const std::int64_t end = wrapping_add(list.length(), 1);
  std::int64_t position = end;
  if (argument_count(L) == 3) {
    position = integer_argument(L, 2);
    require_argument(L, is_position_within(position, end), 2, "position out of bounds");
    if (position < end) {
      // The last item moves first, which makes the room for the others to move at once.
      copy_items(L, list, end - 1, list, end, 1, true);
      if (position < end - 1)
        copy_items(L, list, position, list, position + 1, end - 1 - position, true);
    }
  } else if (argument_count(L) != 2) {
    library_error(L, "wrong number of arguments to 'insert'");
  }
  list.pop_into(position);
  return 0;
}

int table_remove(lua_State* L) {
  const ListArgument list(L, 1, ListArgument::kEdit);
  const std::int64_t last = list.length();
  const std::int64_t position = integer_argument(L, 2, last);
  require_argument(L,
                   position == last ||
                       static_cast<std::uint64_t>(position) - 1 <= static_cast<std::uint64_t>(last),
                   2, "position out of bounds");
  list.push_item(position);
  if (position < last) copy_items(L, list, position + 1, list, position, last - position, false);
  push_nil(L);
  list.pop_into(std::max(position, last));
  return 1;
}

// A list without holes that is about to get `count` more items grows at once to where they would
// take it one by one.
void make_room_for_move(lua_State* L, const ListArgument& source, std::int64_t from,
                        const ListArgument& target, std::int64_t to, std::int64_t count) {
  const std::span<Value> items = source.slots(from, from + (count - 1), ListArgument::kRead);
  Table* table = target.table();
  if (items.empty() || table == nullptr || to < 1 || to - 1 > table->array_capacity) return;
  const std::int64_t needed = to - 1 + count;
  if (needed <= table->array_capacity || needed > Table::kMaxArray) return;
  if (may_define(table->metatable, ListArgument::kWrite) ||
      std::ranges::any_of(items, &Value::is_nil) ||
      std::ranges::any_of(table->array, table->array + (to - 1), &Value::is_nil)) {
    return;
  }
  table->reserve_list(vm_of(L), std::bit_ceil(static_cast<std::uint32_t>(needed)));
}

int table_move(lua_State* L) {
  const std::int64_t first = integer_argument(L, 2);
  const std::int64_t last = integer_argument(L, 3);
  const std::int64_t to = integer_argument(L, 4);
  const int result = is_omitted(L, 5) ? 1 : 5;
  const ListArgument source(L, 1, ListArgument::kRead);
  const ListArgument target(L, result, ListArgument::kWrite);
  if (first <= last) {
    require_argument(L, first > 0 || last < LUA_MAXINTEGER + first, 3, "too many elements to move");
    const std::int64_t count = last - first + 1;
    require_argument(L, to <= LUA_MAXINTEGER - count + 1, 4, "destination wrap around");
    const bool overlaps =
        to > first && to <= last && (result == 1 || lua_compare(L, 1, result, LUA_OPEQ) != 0);
    make_room_for_move(L, source, first, target, to, count);
    copy_items(L, source, first, target, to, count, overlaps);
  }
  return push_value(L, stack_slot(L, result));
}

// The length of all the items together, if they are all strings.
std::optional<std::size_t> total_string_length(std::span<const Value> items) {
  std::size_t total = 0;
  for (const Value& item : items) {
    if (!item.is_string()) return std::nullopt;
    total += item.string()->length;
  }
  return total;
}

int concatenate_any_items(lua_State* L, const ListArgument& list, std::string_view separator,
                          std::int64_t first, std::int64_t last) {
  TextBuffer text(L);
  for (std::int64_t index = first; index <= last; ++index) {
    vm_of(L).charge(work::of_items(1));
    list.push_item(index);
    const Value item = Thread::of(L).top[-1];
    if (item.is_number()) {
      --Thread::of(L).top;
      text.commit(format_number(item, text.reserve(kMaxNumberText)).size());
    } else if (item.is_string()) {
      text.append_top();
    } else {
      library_error(L, "invalid value (%s) at index %I in table for 'concat'", luaL_typename(L, -1),
                    static_cast<lua_Integer>(index));
    }
    if (index == last) break;
    text.append(separator);
  }
  return text.finish();
}

int table_concat(lua_State* L) {
  const ListArgument list(L, 1, ListArgument::kRead | ListArgument::kMeasure);
  const std::int64_t length = list.length();
  const std::string_view separator = string_argument(L, 2, "");
  const std::int64_t first = integer_argument(L, 3, 1);
  const std::int64_t last = integer_argument(L, 4, length);
  const std::span<const Value> items = list.slots(first, last, ListArgument::kUnchecked);
  const std::optional<std::size_t> total = total_string_length(items);
  if (items.empty() || !total) return concatenate_any_items(L, list, separator, first, last);
  vm_of(L).charge(work::of_items(items.size()));
  return push_filled_string(L, *total + (items.size() - 1) * separator.size(), [&](char* out) {
    out = copy_text(out, items[0].string()->view());
    for (const Value& item : items.subspan(1)) {
      if (!separator.empty()) out = copy_text(out, separator);
      out = copy_text(out, item.string()->view());
    }
  });
}

int table_pack(lua_State* L) {
  const int count = argument_count(L);
  Vm& vm = vm_of(L);
  push_nil(L);
  Table* table = make_table(vm, stack_slot(L, count + 1), count, 1);
  for (int item = 0; item < count; ++item) {
    table->array[item] = stack_slot(L, item + 1);
    vm.collector.barrier(table, table->array[item]);
  }
  table->set(vm, Value::of(vm.strings.character(vm, 'n')), Value::of(std::int64_t{count}),
             KeyOrigin::Literal);
  collect_if_due(Thread::of(L));
  return 1;
}

int table_unpack(lua_State* L) {
  const ListArgument list(L, 1, ListArgument::kUnchecked);
  const std::int64_t first = integer_argument(L, 2, 1);
  const std::int64_t last = is_omitted(L, 3) ? list.length() : integer_argument(L, 3);
  if (first > last) return 0;
  const auto span = static_cast<std::uint64_t>(wrapping_subtract(last, first));
  if (span >= INT_MAX || !make_stack_room(L, L, static_cast<int>(span) + 1)) {
    library_error(L, "too many results to unpack");
  }
  const int count = static_cast<int>(span) + 1;
  vm_of(L).charge(work::of_values(count));
  for (int offset = 0; offset < count; ++offset) list.push_item(first + offset);
  return count;
}

constexpr luaL_Reg kTableFunctions[] = {
    {"concat", table_concat}, {"insert", table_insert}, {"move", table_move},
    {"pack", table_pack},     {"remove", table_remove}, {"sort", table_sort},
    {"unpack", table_unpack},
};

}  // namespace
}  // namespace perilune

int luaopen_table(lua_State* L) {
  using namespace perilune;
  record_intrinsics(L, {{Intrinsic::TableInsert, table_insert},
                        {Intrinsic::TableRemove, table_remove},
                        {Intrinsic::TableUnpack, table_unpack}});
  return push_module(L, kTableFunctions);
}
