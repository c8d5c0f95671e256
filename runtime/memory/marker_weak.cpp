// Weak tables: what they keep alive, and clearing what they don't.

#include <new>

#include "runtime/memory/marker.h"
#include "runtime/vm.h"

namespace perilune {

Marker::Weakness Marker::weakness_of(const Table& table) const {
  const Value* mode = vm_.find_metamethod(table.metatable, Metamethod::Mode);
  if (mode == nullptr || !mode->is_string()) return Weakness::None;
  const bool keys = std::strchr(mode->string()->data(), 'k') != nullptr;
  const bool values = std::strchr(mode->string()->data(), 'v') != nullptr;
  if (keys) return values ? Weakness::Both : Weakness::Keys;
  return values ? Weakness::Values : Weakness::None;
}

// Strings count as values, not objects: a weak reference keeps them.
bool Marker::survives(const Value& value) {
  if (value.is_string()) mark(value);
  return !value.is_object() || heap_.is_marked(value.object());
}

// False if there is no memory to list the table, which then counts as strong for this cycle.
bool Marker::visit_weak_table(Table& table, Weakness weakness) {
  try {
    weak_tables_.push_back({&table, weakness});
  } catch (const std::bad_alloc&) {
    return false;
  }
  if (weakness == Weakness::Keys) {
    for (const Value& item : std::span(table.array, table.array_capacity)) mark(item);
    for (const Value& field : std::span(table.fields, table.shape->count)) mark(field);
    mark_reachable_values(table, Pass::First);
  } else if (weakness == Weakness::Values && table.is_dictionary()) {
    for (const DictionaryEntry& entry : *table.dictionary) {
      if (!entry.value.is_nil()) mark(entry.key());
    }
  }
  visited_bytes_ += table.array_capacity * sizeof(Value);
  if (table.is_dictionary()) visited_bytes_ += table.dictionary->used * sizeof(DictionaryEntry);
  return true;
}

// Marks the values of a weak-keyed table whose keys are marked; true if any was not marked before.
bool Marker::mark_reachable_values(Table& table, Pass pass) {
  if (!table.is_dictionary()) return false;
  bool marked_any = false;
  const std::uint32_t count = table.dictionary->used;
  for (std::uint32_t step = 0; step < count; ++step) {
    const DictionaryEntry& entry =
        table.dictionary->begin()[pass == Pass::Backward ? count - 1 - step : step];
    if (!entry.value.is_object() || heap_.is_marked(entry.value.object())) continue;
    if (!survives(entry.key())) continue;
    mark(entry.value);
    marked_any = true;
    // The value often leads to the next key, as in a chain.
    if (pass != Pass::First) advance(SIZE_MAX);
  }
  return marked_any;
}

// Passes alternate in direction, so that a chain in either order of insertion takes one or two.
void Marker::finish() {
  advance(SIZE_MAX);
  for (bool marked_any = true, backward = true; marked_any; backward = !backward) {
    marked_any = false;
    // The list may grow meanwhile.
    for (std::size_t index = 0; index < weak_tables_.size(); ++index) {
      const WeakTable weak = weak_tables_[index];
      if (weak.weakness != Weakness::Keys) continue;
      marked_any |= mark_reachable_values(*weak.table, backward ? Pass::Backward : Pass::Forward);
    }
  }
}

void Marker::revisit_weak_tables() {
  for (const WeakTable& weak : weak_tables_) push(weak.table);
  weak_tables_.clear();
}

void Marker::clear_weak_values() {
  const auto clear_if_dead = [this](Value& value) {
    if (!survives(value)) value.set_nil();
  };
  for (const auto& [table, weakness] : weak_tables_) {
    if (weakness == Weakness::Keys) continue;
    for (Value& item : std::span(table->array, table->array_capacity)) clear_if_dead(item);
    for (Value& field : std::span(table->fields, table->shape->count)) clear_if_dead(field);
    if (!table->is_dictionary()) continue;
    for (DictionaryEntry& entry : *table->dictionary) clear_if_dead(entry.value);
  }
}

// Also forgets the keys of cleared values, so this comes last.
void Marker::clear_weak_keys() {
  for (const WeakTable& weak : weak_tables_) {
    if (!weak.table->is_dictionary()) continue;
    for (DictionaryEntry& entry : *weak.table->dictionary) {
      if (!entry.value.is_nil() && !survives(entry.key())) entry.value.set_nil();
      if (entry.value.is_nil()) entry.forget_key();
    }
  }
}

}  // namespace perilune
