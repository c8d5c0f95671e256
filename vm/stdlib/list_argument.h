// A list, as the table library sees one: a table, or any value whose metamethods make it act as
// one. Items that are present in a table's array are reached directly, since no metamethod applies
// to them; all others go through the C API.
#pragma once

#include <span>

#include "vm/auxlib/stack_access.h"

namespace perilune {

class ListArgument {
 public:
  // What the function will do with the list, as the metamethods that a stand-in needs.
  enum Use : std::uint32_t {
    kUnchecked = 0,
    kRead = bit_of(Metamethod::Index),
    kWrite = bit_of(Metamethod::NewIndex),
    kMeasure = bit_of(Metamethod::Length),
    kEdit = kRead | kWrite | kMeasure,
  };

  ListArgument(lua_State* L, int argument, std::uint32_t uses) : state_(L), argument_(argument) {
    const Value& value = argument_at(L, argument);
    if (value.is_table()) [[likely]] {
      table_ = value.table();
    } else {
      check_stand_in(uses);
    }
  }

  std::int64_t length() const {
    return is_raw(kMeasure) ? table_->length() : luaL_len(state_, argument_);
  }

  // Nothing keeps it alive.
  Value item(std::int64_t index) const {
    if (const Value* present = present_item(index)) [[likely]]
      return *present;
    lua_geti(state_, argument_, index);
    return *--Thread::of(state_).top;
  }
  void push_item(std::int64_t index) const { push_value(state_, item(index)); }

  void pop_into(std::int64_t index) const {
    if (Value* item = present_item(index)) {
      *item = *--Thread::of(state_).top;
      vm_of(state_).collector.barrier(table_, *item);
    } else {
      lua_seti(state_, argument_, index);
    }
  }

  // The slots of the items from `first` to `last`, if they are all in the array and no metamethod
  // for `uses` could apply; otherwise empty. They are good until the next call or collection.
  std::span<Value> slots(std::int64_t first, std::int64_t last, std::uint32_t uses) const {
    if (!is_raw(uses) || first > last || !table_->in_array(first) || !table_->in_array(last)) {
      return {};
    }
    if ((uses & kWrite) != 0 && !table_->allow_stores_up_to(static_cast<std::uint32_t>(last))) {
      return {};
    }
    return {table_->array + first - 1, table_->array + last};
  }

  // After the list's own items have changed places within `moved`.
  void rearranged(std::span<Value> moved) const {
    vm_of(state_).collector.barrier(table_, moved.data(), moved.data() + moved.size());
  }

  // Null for a stand-in.
  Table* table() const { return table_; }

 private:
  bool is_raw(std::uint32_t uses) const {
    return table_ != nullptr && !may_define(table_->metatable, uses);
  }

  Value* present_item(std::int64_t index) const {
    if (table_ == nullptr || !table_->in_array(index)) return nullptr;
    Value* item = &table_->array[index - 1];
    return item->is_nil() ? nullptr : item;
  }

  [[gnu::noinline]] void check_stand_in(std::uint32_t uses) const {
    for (const Metamethod needed : {Metamethod::Index, Metamethod::NewIndex, Metamethod::Length}) {
      if ((uses & bit_of(needed)) != 0 &&
          vm_of(state_).find_metamethod(argument_at(state_, argument_), needed) == nullptr) {
        argument_type_error(state_, argument_, "table");
      }
    }
  }

  lua_State* state_;
  Table* table_ = nullptr;
  int argument_;
};

}  // namespace perilune
