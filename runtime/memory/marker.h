// Finds the reachable objects, in steps as small as the caller likes.
//
// A marked object whose references are still to be followed is on the gray stack. Weak tables are
// listed as they are met, and settled once everything else is marked. These lists come from
// `malloc`, as marking matters most when the state's own allocator has just refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/memory/heap.h"
#include "runtime/table/table.h"
#include "runtime/thread.h"

namespace perilune {

class Marker {
 public:
  Marker(Vm& vm, Heap& heap) : vm_(vm), heap_(heap) {}
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker();

  void mark(Object* object) {
    if (heap_.is_marked(object)) return;
    object->mark = heap_.live_mark;
    if (object->tag > Tag::LongString) push(object);
  }
  void mark(const Value& value) {
    if (value.is_object()) mark(value.object());
  }
  void mark_roots();
  // After the heap's marks have been cleared.
  void forget_roots() { marked_characters_ = -1; }
  // Marks the stack as it is now. Stacks have no barrier, so each is scanned again at the end.
  void scan_thread(Thread& thread);
  // Has a marked object's references followed again. It looks unmarked until `restore_deferred`,
  // so that further stores into it pass the barrier.
  void defer(Object* object);
  void restore_deferred();

  // Follows references until about `work` bytes have been visited; true if none are left.
  bool advance(std::size_t work);
  // Follows all of them, and those of weak-keyed tables whose keys turn out to be reachable.
  void finish();
  // The weak tables met so far may have changed since.
  void revisit_weak_tables();
  void clear_weak_values();
  void clear_weak_keys();
  void reset();

  bool is_weak(const Table& table) const { return weakness_of(table) != Weakness::None; }
  void table_rearranged(const Table* table) {
    if (table == long_table_) long_array_done_ = long_entries_done_ = 0;
  }
  std::uint64_t visited_bytes() const { return visited_bytes_; }

 private:
  enum class Weakness : std::uint8_t { None, Keys, Values, Both };
  enum class Pass : std::uint8_t { First, Forward, Backward };
  struct WeakTable {
    Table* table;
    Weakness weakness;
  };

  bool push(Object* object) {
    if (gray_top_ == gray_end_ && !grow_gray()) [[unlikely]]
      return false;
    *gray_top_++ = object;
    return true;
  }
  bool grow_gray();
  void mark_all(const Value* first, const Value* last);
  void mark_entries(DictionaryEntry* first, DictionaryEntry* last);

  void visit(Object* object);
  void visit_table(Table& table);
  void visit_prototype(Prototype& prototype);
  bool postpone(Table& table);
  void continue_long_table();

  Weakness weakness_of(const Table& table) const;
  bool visit_weak_table(Table& table, Weakness weakness);
  bool mark_reachable_values(Table& table, Pass pass);
  bool survives(const Value& value);

  Vm& vm_;
  Heap& heap_;
  Object** gray_ = nullptr;
  Object** gray_top_ = nullptr;
  Object** gray_end_ = nullptr;
  bool gray_overflowed_ = false;  // some marked objects are not on it
  std::uint64_t visited_bytes_ = 0;
  // The VM's permanent strings are many, so they are marked again only when there is a new one.
  int marked_characters_ = -1;

  // Tables too long for one step, the one of them being scanned, and how far that has got.
  std::vector<Table*> postponed_tables_;
  Table* long_table_ = nullptr;
  std::uint32_t long_array_done_ = 0;
  std::uint32_t long_entries_done_ = 0;

  std::vector<WeakTable> weak_tables_;
};

}  // namespace perilune
