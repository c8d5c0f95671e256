// Ops that write to tables. The table is `a` and the value `c`; a literal key is cached by `b`.
#pragma once

#include <type_traits>

#include "runtime/table/table_key.h"
#include "vm/interpreter/handlers/table_reads.h"

namespace perilune::ops {

// Whether a key that the table lacks is simply added.
inline bool takes_new_keys(const Vm& vm, const Table& table) {
  return vm.find_metamethod(table.metatable, Metamethod::NewIndex) == nullptr;
}

// Not a handler, so that the key may be a temporary.
[[gnu::noinline]] inline void insert_key(Vm& vm, Table& table, Tag key_tag, std::uint64_t key_bits,
                                         const Value& value, KeyOrigin origin) {
  table.insert(vm, Value(key_tag, key_bits), value, origin);
  vm.take_due_sample();
}

template <typename Object, typename Key, typename Source, KeyOrigin kOrigin>
PERILUNE_SLOW_PATH set_by_any_key(Vm& vm, Instruction* pc, Value* base) {
  Table& table = *Object::at(pc, base).table();
  const Value& key = Key::at(pc, base);
  const Value& value = Source::at(pc, base);
  Value* slot = table.find(key);
  if ((slot == nullptr || slot->is_nil()) && !takes_new_keys(vm, table)) [[unlikely]]
    PERILUNE_GOTO(set_by_metamethod<Object, Key, Source>);
  if (slot != nullptr && (!key.is_number() || !table.is_watched(slot))) {
    *slot = value;
    vm.collector.barrier(&table, value);
  } else {
    if (key_fault(key) != nullptr) PERILUNE_GOTO(general);
    vm.thread->frame->pc = pc;
    insert_key(vm, table, key.tag, key.bits, value, kOrigin);
  }
  PERILUNE_NEXT(Dispatch);
}

// For a key that is a short string or an object. It calls nothing, so it takes only a dictionary's
// own keys, and new ones for which that has room.
template <typename Source>
PERILUNE_SLOW_PATH set_entry(Vm& vm, Instruction* pc, Value* base) {
  constexpr Handler kSlower = set_by_any_key<RegisterA, RegisterB, Source, KeyOrigin::Computed>;
  Table& table = *RegisterA::at(pc, base).table();
  const Value& key = RegisterB::at(pc, base);
  if (!table.is_dictionary() || table.metatable != nullptr ||
      (key.tag != Tag::ShortString && key.tag < Tag::Table) ||
      vm.collector.needs_barrier(&table, key) ||
      vm.collector.needs_barrier(&table, Source::at(pc, base))) {
    PERILUNE_GOTO(kSlower);
  }
  const std::uint32_t hash =
      key.tag == Tag::ShortString ? key.string()->hash : Dictionary::hash_address(key.bits);
  Value* slot = table.dictionary->find(key.tag, key.bits, hash);
  if (slot == nullptr) {
    if (Source::at(pc, base).is_nil() || !table.takes_entry_as_it_is()) PERILUNE_GOTO(kSlower);
    slot = table.dictionary->append(key, hash);
  }
  *slot = Source::at(pc, base);
  PERILUNE_NEXT(Dispatch);
}

// Finds the field, or adds it if the table has room and its next shape exists.
template <typename Object, typename Source>
PERILUNE_SLOW_PATH set_uncached_field(Vm& vm, Instruction* pc, Value* base) {
  constexpr Handler kSlower = set_by_any_key<Object, TextImmediate, Source, KeyOrigin::Literal>;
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
    PERILUNE_GOTO(kSlower);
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
      PERILUNE_GOTO(set_by_metamethod<Object, TextImmediate, Source>);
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

template <typename Source>
PERILUNE_SLOW_PATH set_uncached_global(Vm& vm, Instruction* pc, Value* base) {
  const Value& environment = UpvalueA::at(pc, base);
  if (!environment.is_table()) PERILUNE_GOTO(general);
  if (const Table& table = *environment.table(); table.is_dictionary()) {
    const Value* found = table.dictionary->find(pc->pointer<const String>());
    if (found != nullptr) pc->b = static_cast<std::uint16_t>(table.dictionary->index_of(found));
  }
  PERILUNE_GOTO(set_by_any_key<UpvalueA, TextImmediate, Source, KeyOrigin::Literal>);
}

template <typename Environment, typename Source>
struct SetGlobal {
  PERILUNE_OP {
    const Value& environment = Environment::at(pc, base);
    const Value& value = Source::at(pc, base);
    Value* global = cached_global(pc, environment, pc->b);
    if (global == nullptr || vm.collector.needs_barrier(environment.object(), value)) [[unlikely]]
      PERILUNE_GOTO(set_uncached_global<Source>);
    *global = value;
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
      PERILUNE_GOTO(set_by_metamethod<RegisterA, Key, Source>);
    Table& table = *object.table();
    const Value& key = Key::at(pc, base);
    if constexpr (std::is_same_v<Key, RegisterB>) {
      if (!key.is_integer()) [[unlikely]]
        PERILUNE_GOTO(set_entry<Source>);
    }
    // If a metamethod takes the value after all, the list has been told of a store that never was.
    // That can change only which border it gives.
    if (!key.is_integer() || !table.allow_store(key.integer(), Source::at(pc, base))) [[unlikely]]
      PERILUNE_GOTO(kSlower);
    Value& item = table.array[key.integer() - 1];
    const Value& value = Source::at(pc, base);
    if ((may_define(table.metatable, bit_of(Metamethod::NewIndex)) && item.is_nil()) ||
        vm.collector.needs_barrier(&table, value)) [[unlikely]]
      PERILUNE_GOTO(kSlower);
    item = value;
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
