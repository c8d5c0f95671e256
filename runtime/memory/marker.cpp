#include "runtime/memory/marker.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "runtime/userdata.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// Slots of a long table that are scanned together: a few microseconds' worth.
constexpr std::uint32_t kSlotsPerSlice = 1024;
// A gray stack with room for more objects than this is not kept between collections.
constexpr std::ptrdiff_t kMaxIdleGray = 16384;

}  // namespace

Marker::~Marker() { std::free(static_cast<void*>(gray_)); }

void Marker::reset() {
  if (gray_end_ - gray_ > kMaxIdleGray) {
    std::free(static_cast<void*>(gray_));
    gray_ = gray_end_ = nullptr;
  }
  gray_top_ = gray_;
  gray_overflowed_ = false;
  long_table_ = nullptr;
  postponed_tables_.clear();
  weak_tables_.clear();
}

bool Marker::grow_gray() {
  const std::size_t used = gray_top_ - gray_;
  const std::size_t capacity = std::max<std::size_t>(used * 2, 256);
  void* grown = std::realloc(static_cast<void*>(gray_), capacity * sizeof(Object*));
  if (grown == nullptr) {
    gray_overflowed_ = true;
    return false;
  }
  gray_ = static_cast<Object**>(grown);
  gray_top_ = gray_ + used;
  gray_end_ = gray_ + capacity;
  return true;
}

void Marker::defer(Object* object) {
  if (push(object)) object->mark = Heap::kUnmarked;
}

void Marker::restore_deferred() {
  for (Object** gray = gray_; gray != gray_top_; ++gray) (*gray)->mark = heap_.live_mark;
}

void Marker::mark_roots() {
  // These two are part of the VM, and have no references.
  vm_.shapes.empty()->mark = vm_.shapes.none()->mark = heap_.live_mark;
  const auto mark_each = [this](const auto& objects) {
    for (Object* object : objects) {
      if (object != nullptr) mark(object);
    }
  };
  mark_each(std::array<Object*, 2>{vm_.main_thread, vm_.shapes.pinned});
  mark_each(vm_.type_metatables);
  if (marked_characters_ != vm_.strings.character_count()) {
    marked_characters_ = vm_.strings.character_count();
    mark_each(vm_.metamethod_names);
    mark_each(vm_.type_names);
    mark_each(vm_.strings.characters());
  }
  for (const Value* root : {&vm_.registry, &vm_.error, &vm_.memory_message}) mark(*root);
  for (const Activation* each = vm_.activation; each != nullptr; each = each->outer) {
    mark(each->thread);
  }
}

bool Marker::advance(std::size_t work) {
  const std::uint64_t goal = visited_bytes_ + std::min<std::uint64_t>(work, Heap::kNever);
  while (visited_bytes_ < goal) {
    if (gray_top_ != gray_) {
      visit(*--gray_top_);
    } else if (long_table_ != nullptr) {
      continue_long_table();
    } else if (!postponed_tables_.empty()) {
      long_table_ = postponed_tables_.back();
      postponed_tables_.pop_back();
      long_array_done_ = long_entries_done_ = 0;
    } else if (gray_overflowed_) {
      gray_overflowed_ = false;
      heap_.for_each_object([this](Object* object, std::size_t /*size*/) {
        if (heap_.is_marked(object)) visit(object);
      });
    } else {
      return true;
    }
  }
  return false;
}

inline void Marker::mark_all(const Value* first, const Value* last) {
  visited_bytes_ += (last - first) * sizeof(Value);
  for (; first != last; ++first) mark(*first);
}

void Marker::mark_entries(DictionaryEntry* first, DictionaryEntry* last) {
  visited_bytes_ += (last - first) * sizeof(DictionaryEntry);
  for (; first != last; ++first) {
    if (first->value.is_nil()) {
      first->forget_key();
    } else {
      mark(first->key());
      mark(first->value);
    }
  }
}

inline void Marker::visit_table(Table& table) {
  mark(table.shape);
  if (table.metatable != nullptr) {
    mark(table.metatable);
    if (may_define(table.metatable, bit_of(Metamethod::Mode))) [[unlikely]] {
      const Weakness weakness = weakness_of(table);
      if (weakness != Weakness::None && visit_weak_table(table, weakness)) return;
    }
  }
  std::uint32_t entries = 0;
  if (table.is_dictionary()) {
    entries = table.dictionary->used;
  } else {
    mark_all(table.fields, table.fields + table.shape->count);
  }
  if (table.array_capacity + entries > kSlotsPerSlice && postpone(table)) [[unlikely]]
    return;
  mark_all(table.array, table.array + table.array_capacity);
  if (entries != 0) mark_entries(table.dictionary->begin(), table.dictionary->end());
}

bool Marker::postpone(Table& table) {
  try {
    postponed_tables_.push_back(&table);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void Marker::continue_long_table() {
  Table& table = *long_table_;
  if (long_array_done_ < table.array_capacity) {
    const std::uint32_t first = long_array_done_;
    long_array_done_ = std::min(first + kSlotsPerSlice, table.array_capacity);
    mark_all(table.array + first, table.array + long_array_done_);
  } else if (table.is_dictionary() && long_entries_done_ < table.dictionary->used) {
    const std::uint32_t first = long_entries_done_;
    long_entries_done_ = std::min(first + kSlotsPerSlice, table.dictionary->used);
    mark_entries(table.dictionary->begin() + first, table.dictionary->begin() + long_entries_done_);
  } else {
    long_table_ = nullptr;
  }
}

inline void Marker::visit(Object* object) {
  visited_bytes_ += sizeof(Table);
  const auto mark_if_any = [this](Object* reference) {
    if (reference != nullptr) mark(reference);
  };
  if (object->tag == Tag::Table) [[likely]]
    return visit_table(*static_cast<Table*>(object));
  switch (object->tag) {
    case Tag::LuaFunction: {
      auto* function = static_cast<LuaFunction*>(object);
      mark(function->prototype);
      for (Upvalue* upvalue : function->upvalues()) mark_if_any(upvalue);
      break;
    }
    case Tag::Upvalue: mark(*static_cast<Upvalue*>(object)->location); break;
    case Tag::NativeClosure:
      for (const Value& upvalue : static_cast<NativeClosure*>(object)->upvalues()) mark(upvalue);
      break;
    case Tag::Userdata: {
      auto* userdata = static_cast<Userdata*>(object);
      mark_if_any(userdata->metatable);
      for (const Value& value : userdata->user_values()) mark(value);
      visited_bytes_ += userdata->size;
      break;
    }
    case Tag::Thread: scan_thread(*static_cast<Thread*>(object)); break;
    case Tag::Prototype: visit_prototype(*static_cast<Prototype*>(object)); break;
    case Tag::Shape: {
      auto* shape = static_cast<Shape*>(object);
      mark(shape->parent);
      for (int slot = shape->parent->count; slot < shape->count; ++slot) mark(shape->keys[slot]);
      break;
    }
    default: break;
  }
}

void Marker::visit_prototype(Prototype& prototype) {
  const auto mark_if_any = [this](Object* reference) {
    if (reference != nullptr) mark(reference);
  };
  mark_if_any(prototype.source);
  mark_if_any(prototype.name);
  for (const Value& constant : prototype.constants) mark(constant);
  for (Prototype* child : prototype.children) mark_if_any(child);
  for (const TableSite& site : prototype.table_sites) mark_if_any(site.shape);
  for (const UpvalueInfo& upvalue : prototype.upvalues) mark_if_any(upvalue.name);
  for (const LocalInfo& local : prototype.locals) mark_if_any(local.name);
  for (const OperandName& operand : prototype.operand_names) mark_if_any(operand.name);
  visited_bytes_ += prototype.base_code.size() * sizeof(Instruction);
}

void Marker::scan_thread(Thread& thread) {
  if (thread.frame == nullptr) return;
  mark_all(thread.stack, vm_.collector.live_top(thread));
  for (Upvalue* open = thread.open_upvalues; open != nullptr; open = open->next_open()) mark(open);
}

}  // namespace perilune
