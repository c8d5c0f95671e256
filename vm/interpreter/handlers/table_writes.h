// Ops that write to tables. The table is `a` and the value `c`; a literal key is cached by `b`.
#pragma once

#include "runtime/table_key.h"
#include "vm/interpreter/handlers/table_reads.h"

namespace perilune::ops {

// Whether a key that the table lacks is simply added.
inline bool takes_new_keys(const Vm& vm, const Table& table) {
  return vm.find_metamethod(table.metatable, Metamethod::NewIndex) == nullptr;
}

// Not a handler, so that the key may be a temporary. False if the general interpreter is needed.
[[gnu::noinline]] inline bool store_anywhere(Vm& vm, Table& table, Tag key_tag,
                                             std::uint64_t key_bits, const Value& value,
                                             KeyOrigin origin) {
  const Value key(key_tag, key_bits);
  Value* slot = table.find(key);
  if ((slot == nullptr || slot->is_nil()) && !takes_new_keys(vm, table)) return false;
  if (slot != nullptr) {
    *slot = value;
    vm.collector.barrier(&table, value);
    return true;
  }
  if (key_fault(key) != nullptr) return false;
  table.insert(vm, key, value, origin);
  vm.take_due_sample();
  return true;
}

template <typename Object, typename Key, typename Source, KeyOrigin kOrigin>
PERILUNE_SLOW_PATH set_by_any_key(Vm& vm, Instruction* pc, Value* base) {
  vm.thread->frame->pc = pc;
  if (!store_anywhere(vm, *Object::at(pc, base).table(), Key::at(pc, base).tag,
                      Key::at(pc, base).bits, Source::at(pc, base), kOrigin)) {
    PERILUNE_GOTO(general);
  }
  PERILUNE_NEXT(Dispatch);
}

// Finds the field, or adds it if the table has room and its next shape exists.
template <typename Object, typename Source>
PERILUNE_SLOW_PATH set_uncached_field(Vm& vm, Instruction* pc, Value* base) {
  constexpr Handler kSlower =
      set_by_any_key<Object, Immediate<Tag::ShortString>, Source, KeyOrigin::Literal>;
  Table& table = *Object::at(pc, base).table();
  const Value& value = Source::at(pc, base);
  const auto* key = pc->pointer<const String>();
  if (vm.collector.needs_barrier(&table, value)) PERILUNE_GOTO(kSlower);
  Value* field = table.find(key);
  if (field == nullptr) {
    const std::size_t count = table.shape->count;
    if (count >= table.field_capacity || vm.collector.is_guarded(&table)) PERILUNE_GOTO(kSlower);
    Shape* child = vm.shapes.find_child(table.shape, key);
    if (child == nullptr || !takes_new_keys(vm, table)) PERILUNE_GOTO(kSlower);
    table.shape = child;
    field = &table.fields[count];
  } else if (field->is_nil() && !takes_new_keys(vm, table)) {
    PERILUNE_GOTO(general);
  } else if (!table.is_dictionary()) {
    pc->b = static_cast<std::uint16_t>(field - table.fields);
  }
  *field = value;
  PERILUNE_NEXT(Dispatch);
}

template <typename Object, typename Source>
struct SetField {
  PERILUNE_OP {
    const Value& object = Object::at(pc, base);
    if (!object.is_table()) [[unlikely]]
      PERILUNE_GOTO(general);
    Table& table = *object.table();
    const std::size_t slot = pc->b;
    if (table.shape->keys[slot] != pc->pointer<String>()) [[unlikely]]
      PERILUNE_GOTO(set_uncached_field<Object, Source>);
    Value& field = table.fields[slot];
    const Value& value = Source::at(pc, base);
    if ((field.is_nil() && table.metatable != nullptr) || vm.collector.needs_barrier(&table, value))
        [[unlikely]]
      PERILUNE_GOTO(set_uncached_field<Object, Source>);
    field = value;
    PERILUNE_NEXT(Then);
  }
};

// In a constructor, where `b` is the slot that the template gives the key.
template <typename Source>
struct InitField {
  PERILUNE_OP {
    const Value& object = RegisterA::at(pc, base);
    const Value& value = Source::at(pc, base);
    if (!object.is_table() || object.table()->shape->keys[pc->b] != pc->pointer<String>() ||
        vm.collector.is_guarded(object.table())) [[unlikely]]
      PERILUNE_GOTO(general);
    object.table()->fields[pc->b] = value;
    PERILUNE_NEXT(Then);
  }
};

template <typename Key, typename Source>
struct SetIndex {
  PERILUNE_OP {
    constexpr Handler kSlower = set_by_any_key<RegisterA, Key, Source, KeyOrigin::Computed>;
    const Value& object = RegisterA::at(pc, base);
    if (!object.is_table()) [[unlikely]]
      PERILUNE_GOTO(general);
    Table& table = *object.table();
    const Value& key = Key::at(pc, base);
    if (!key.is_integer() || !table.in_array(key.integer())) [[unlikely]]
      PERILUNE_GOTO(kSlower);
    Value& item = table.array[key.integer() - 1];
    const Value& value = Source::at(pc, base);
    if ((table.metatable != nullptr && item.is_nil() &&
         (table.metatable->shape->metamethods & bit_of(Metamethod::NewIndex)) != 0) ||
        vm.collector.needs_barrier(&table, value)) [[unlikely]]
      PERILUNE_GOTO(kSlower);
    item = value;
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
