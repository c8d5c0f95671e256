// The work of the instructions that make closures and fill lists, wherever they are executed.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// Makes a closure of a child of the running Lua function, whose registers start at `base`.
inline void construct_closure(Thread& thread, Value* base, Prototype& prototype, Value& destination,
                              CounterCache* cache = nullptr) {
  Vm& vm = *thread.vm;
  Upvalue* const* enclosing = base[-1].lua_function()->upvalues().data();
  LuaFunction* function = make_lua_function(vm.heap, &prototype, cache);
  destination = Value::at(Tag::LuaFunction, function);
  Upvalue** slot = function->upvalues().data();
  for (const UpvalueInfo& upvalue : prototype.upvalues) {
    const Capture capture = upvalue.capture;
    *slot = capture.from_register ? thread.capture(base + capture.index) : enclosing[capture.index];
    // Capturing may have run an emergency collection.
    vm.collector.barrier(function, *slot++);
  }
}

// Stores the `count` values after the table's register under the keys from `stored + 1`.
inline void fill_list(Vm& vm, const Value* table_register, std::uint32_t stored,
                      std::uint32_t count) {
  Table& table = *table_register->table();
  table.reserve_list(vm, stored + count);
  table.length_hint = std::max(table.length_hint, stored + count);
  for (std::uint32_t index = 0; index < count; ++index) {
    table.array[stored + index] = table_register[index + 1];
    vm.collector.barrier(&table, table_register[index + 1]);
  }
}

inline const Value* varargs_of(const Frame& frame) { return frame.base - 1 - frame.vararg_count; }

}  // namespace perilune
