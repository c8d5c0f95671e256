// Ops that read from tables.
//
// A literal key is in the payload, and `c` caches where it was last found (see
// runtime/table/shape.h).
#pragma once

#include "vm/interpreter/handlers/metamethods.h"

namespace perilune::ops {

// Longer chains of `__index` tables are left to the general interpreter, which detects loops.
inline constexpr int kMaxQuickChain = 16;

// The `__index` of a metatable, which may be nil.
[[gnu::always_inline]] inline const Value& index_fallback(const Vm& vm, const Table& metatable) {
  const int slot = metatable.shape->index_slot;
  if (slot != Shape::kAbsent) [[likely]]
    return metatable.fields[slot];
  if (!metatable.is_dictionary()) return kNil;
  const Value* found = metatable.dictionary->find(vm.name_of(Metamethod::Index));
  return found != nullptr ? *found : kNil;
}

// What a key that an object lacks gives, through tables only; null if a function must be called.
template <typename Key>
[[gnu::always_inline]] inline const Value* find_inherited(const Vm& vm, const Table* metatable,
                                                          Key key) {
  for (int links = 0; links < kMaxQuickChain; ++links) {
    if (metatable == nullptr) return &kNil;
    const Value& fallback = index_fallback(vm, *metatable);
    if (!fallback.is_table()) return fallback.is_nil() ? &kNil : nullptr;
    const Value* found = fallback.table()->find(key);
    if (found != nullptr && !found->is_nil()) [[likely]]
      return found;
    metatable = fallback.table()->metatable;
  }
  return nullptr;
}

template <typename Key>
[[gnu::always_inline]] inline const Value* find_anywhere(const Vm& vm, const Table& table,
                                                         Key key) {
  const Value* found = table.find(key);
  if (found != nullptr && !found->is_nil()) return found;
  return find_inherited(vm, table.metatable, key);
}

// For a string or userdata; null if the general interpreter must decide, perhaps to raise.
[[gnu::always_inline]] inline const Value* find_in_class(const Vm& vm, const Value& object,
                                                         const String* key) {
  const Table* metatable = nullptr;
  if (object.is_string()) {
    metatable = vm.type_metatables[static_cast<int>(Type::String)];
  } else if (object.tag == Tag::Userdata) {
    metatable = object.userdata()->metatable;
  }
  const Value* found = find_inherited(vm, metatable, key);
  return found == &kNil ? nullptr : found;
}

template <bool kInRegisterA>
struct UpvalueOperand {
  static Value& at(const Instruction* pc, Value* base) {
    return *upvalue_at(base, kInRegisterA ? pc->a : pc->b).location;
  }
};
using UpvalueA = UpvalueOperand<true>;
using UpvalueB = UpvalueOperand<false>;

template <typename Object>
PERILUNE_SLOW_PATH get_field_of_other(Vm& vm, Instruction* pc, Value* base) {
  const Value* found = find_in_class(vm, Object::at(pc, base), pc->pointer<const String>());
  if (found == nullptr) PERILUNE_GOTO(get_by_metamethod<Object, TextImmediate>);
  RegisterA::at(pc, base) = *found;
  PERILUNE_NEXT(Dispatch);
}

template <typename Object>
PERILUNE_SLOW_PATH get_uncached_field(Vm& vm, Instruction* pc, Value* base) {
  const Table& table = *Object::at(pc, base).table();
  const auto* key = pc->pointer<const String>();
  const Value* found = nullptr;
  if (table.is_dictionary()) {
    found = table.dictionary->find(key);
  } else if (const int slot = table.shape->find(key); slot != Shape::kAbsent) {
    pc->c = static_cast<std::uint16_t>(slot);
    found = &table.fields[slot];
  }
  if (found == nullptr || found->is_nil()) {
    found = find_inherited(vm, table.metatable, key);
    if (found == nullptr) PERILUNE_GOTO(get_by_metamethod<Object, TextImmediate>);
  }
  RegisterA::at(pc, base) = *found;
  PERILUNE_NEXT(Dispatch);
}

template <typename Object>
struct GetField {
  PERILUNE_OP {
    const Value& object = Object::at(pc, base);
    if (!object.is_table()) [[unlikely]]
      PERILUNE_GOTO(get_field_of_other<Object>);
    const Table& table = *object.table();
    const std::size_t slot = pc->c;
    if (table.shape->keys[slot] != pc->pointer<String>()) [[unlikely]]
      PERILUNE_GOTO(get_uncached_field<Object>);
    const Value& field = table.fields[slot];
    if (field.is_nil() && table.metatable != nullptr) [[unlikely]]
      PERILUNE_GOTO(get_uncached_field<Object>);
    RegisterA::at(pc, base) = field;
    PERILUNE_NEXT(Then);
  }
};

PERILUNE_SLOW_PATH get_uncached_global(Vm& vm, Instruction* pc, Value* base) {
  const Value& environment = UpvalueB::at(pc, base);
  if (!environment.is_table()) PERILUNE_GOTO(general);
  const Table& table = *environment.table();
  const auto* key = pc->pointer<const String>();
  const Value* found = table.find(key);
  if (found == nullptr || found->is_nil()) {
    found = find_inherited(vm, table.metatable, key);
    if (found == nullptr) PERILUNE_GOTO(general);
  } else if (table.is_dictionary()) {
    pc->c = static_cast<std::uint16_t>(table.dictionary->index_of(found));
  }
  RegisterA::at(pc, base) = *found;
  PERILUNE_NEXT(Dispatch);
}

// The globals are a dictionary, so a site caches the index of an entry. Null unless that is the
// entry of the instruction's key, and has a value.
[[gnu::always_inline]] inline Value* cached_global(const Instruction* pc, const Value& environment,
                                                   std::size_t index) {
  if (!environment.is_table() || !environment.table()->is_dictionary()) [[unlikely]]
    return nullptr;
  Dictionary& globals = *environment.table()->dictionary;
  if (index >= globals.used) [[unlikely]]
    return nullptr;
  DictionaryEntry& entry = globals.begin()[index];
  if (entry.key_bits != pc->payload || entry.key_tag() != Tag::ShortString || entry.value.is_nil())
      [[unlikely]]
    return nullptr;
  return &entry.value;
}

struct GetGlobal {
  PERILUNE_OP {
    const Value* global = cached_global(pc, UpvalueB::at(pc, base), pc->c);
    if (global == nullptr) [[unlikely]]
      PERILUNE_GOTO(get_uncached_global);
    RegisterA::at(pc, base) = *global;
    PERILUNE_NEXT(Then);
  }
};

inline void store_method(const Instruction* pc, Value* base, const Value& found) {
  Value* method = &RegisterA::at(pc, base);
  method[1] = RegisterB::at(pc, base);
  method[0] = found;
}

PERILUNE_SLOW_PATH get_any_method(Vm& vm, Instruction* pc, Value* base) {
  const Value& object = RegisterB::at(pc, base);
  const auto* key = pc->pointer<const String>();
  const Value* found =
      object.is_table() ? find_anywhere(vm, *object.table(), key) : find_in_class(vm, object, key);
  if (found == nullptr) PERILUNE_GOTO(general);
  store_method(pc, base, *found);
  PERILUNE_NEXT(Dispatch);
}

// Finds a method among the fields of an object or its classes. Most sites see several classes, and
// a shape's own index is about as quick as a cache would be.
struct GetMethod {
  static constexpr int kMaxClasses = 3;

  // The table that `__index` names, or null.
  static const Table* class_of(const Table* metatable) {
    if (metatable == nullptr || metatable->shape->index_slot == Shape::kAbsent) [[unlikely]]
      return nullptr;
    const Value& fallback = metatable->fields[metatable->shape->index_slot];
    return fallback.is_table() ? fallback.table() : nullptr;
  }

  PERILUNE_OP {
    const Value& object = RegisterB::at(pc, base);
    const Table* holder = object.table();
    if (!object.is_table()) [[unlikely]] {
      if (!object.is_string()) PERILUNE_GOTO(get_any_method);
      holder = class_of(vm.type_metatables[static_cast<int>(Type::String)]);
      if (holder == nullptr) PERILUNE_GOTO(general);
    }
    const Value* found = nullptr;
#pragma GCC unroll 4
    for (int classes = 0; classes <= kMaxClasses; ++classes) {
      const std::size_t slot = holder->shape->find(pc->pointer<const String>(), pc->c);
      if (slot != Shape::kAbsent) {
        found = &holder->fields[slot];
        break;
      }
      holder = holder->is_dictionary() ? nullptr : class_of(holder->metatable);
      if (holder == nullptr) [[unlikely]]
        break;
    }
    if (found == nullptr || found->is_nil()) [[unlikely]]
      PERILUNE_GOTO(get_any_method);
    store_method(pc, base, *found);
    PERILUNE_NEXT(Then);
  }
};

PERILUNE_SLOW_PATH get_by_any_key(Vm& vm, Instruction* pc, Value* base) {
  const Table& table = *RegisterB::at(pc, base).table();
  const Value& key = RegisterC::at(pc, base);
  // As in `list[n / 2]`, which was an integer index before Lua 5.3.
  const auto index = key.is_float() ? exact_integer(key.number()) : std::nullopt;
  const Value* found =
      index ? find_anywhere(vm, table, *index) : find_anywhere<const Value&>(vm, table, key);
  if (found == nullptr) PERILUNE_GOTO(get_by_metamethod<RegisterB, RegisterC>);
  RegisterA::at(pc, base) = *found;
  PERILUNE_NEXT(Dispatch);
}

// Sets and maps of objects are common, and their keys need no call to look up.
PERILUNE_SLOW_PATH get_by_object(Vm& vm, Instruction* pc, Value* base) {
  const Table& table = *RegisterB::at(pc, base).table();
  const Value& key = RegisterC::at(pc, base);
  if (key.tag < Tag::Table) PERILUNE_GOTO(get_by_any_key);
  const Value* found = table.find(Table::ObjectKey{key});
  if (found == nullptr) found = &kNil;
  if (found->is_nil() && table.metatable != nullptr) PERILUNE_GOTO(get_by_any_key);
  RegisterA::at(pc, base) = *found;
  PERILUNE_NEXT(Dispatch);
}

template <typename Key>
PERILUNE_SLOW_PATH get_outside_array(Vm& vm, Instruction* pc, Value* base) {
  const Table& table = *RegisterB::at(pc, base).table();
  const Value& key = Key::at(pc, base);
  const Value* found = nullptr;
  if (key.tag == Tag::ShortString) {
    found = find_anywhere<const String*>(vm, table, key.string());
  } else if (key.is_integer()) {
    found = find_anywhere(vm, table, key.integer());
  } else {
    PERILUNE_GOTO(get_by_object);
  }
  if (found == nullptr) [[unlikely]]
    PERILUNE_GOTO(get_by_metamethod<RegisterB, Key>);
  RegisterA::at(pc, base) = *found;
  PERILUNE_NEXT(Dispatch);
}

template <typename Key>
struct GetIndex {
  PERILUNE_OP {
    const Value& object = RegisterB::at(pc, base);
    if (!object.is_table()) [[unlikely]]
      PERILUNE_GOTO(get_by_metamethod<RegisterB, Key>);
    const Table& table = *object.table();
    const Value& key = Key::at(pc, base);
    if (!key.is_integer() || !table.in_array(key.integer())) [[unlikely]]
      PERILUNE_GOTO(get_outside_array<Key>);
    const Value& item = table.array[key.integer() - 1];
    if (item.is_nil() && table.metatable != nullptr) [[unlikely]]
      PERILUNE_GOTO(get_outside_array<Key>);
    RegisterA::at(pc, base) = item;
    PERILUNE_NEXT(Then);
  }
};

PERILUNE_SLOW_PATH length_of_any(Vm& vm, Instruction* pc, Value* base) {
  const Value& object = RegisterB::at(pc, base);
  if (!object.is_table() || vm.find_metamethod(object, Metamethod::Length) != nullptr) {
    PERILUNE_GOTO(operate_by_metamethod);
  }
  RegisterA::at(pc, base) = Value::of(object.table()->length());
  PERILUNE_NEXT(Dispatch);
}

// For a table without `__len`.
PERILUNE_SLOW_PATH length_of_list(Vm& vm, Instruction* pc, Value* base) {
  const std::uint32_t length = RegisterB::at(pc, base).table()->length_in_array();
  if (length == Table::kUnknown) PERILUNE_GOTO(length_of_any);
  RegisterA::at(pc, base) = Value(Tag::Integer, length);
  PERILUNE_NEXT(Dispatch);
}

struct Length {
  PERILUNE_OP {
    const Value& object = RegisterB::at(pc, base);
    std::uint64_t length = 0;
    if (object.is_table()) [[likely]] {
      Table& table = *object.table();
      if (may_define(table.metatable, bit_of(Metamethod::Length))) [[unlikely]]
        PERILUNE_GOTO(length_of_any);
      length = table.length_at_hint();
      if (length == Table::kUnknown) [[unlikely]]
        PERILUNE_GOTO(length_of_list);
    } else if (object.is_string()) {
      length = object.string()->length;
    } else {
      PERILUNE_GOTO(length_of_any);
    }
    RegisterA::at(pc, base) = Value(Tag::Integer, length);
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
