// A VM's compiled patterns, by their text.
//
// The cache keeps no Lua object alive, and its memory is not part of `collectgarbage("count")`.
// Instead an entry remembers the string that it was last found by; that address still means the
// same text until the collector next finishes marking. When the cache is full it starts afresh.
#pragma once

#include <array>

#include "runtime/vm.h"
#include "vm/stdlib/pattern/program.h"

namespace perilune {

class PatternCache {
 public:
  // The program lasts until the next pattern is looked up. Raises when memory runs out.
  [[gnu::always_inline]] const PatternProgram& find(Vm& vm, String& pattern, Caret caret,
                                                    CharacterTables& tables) {
    const Entry* entry = slots_[pattern.hash % kSlots];
    if (entry != nullptr && entry->last_key == &pattern && entry->caret == caret &&
        entry->last_epoch == vm.collector.marks_finished()) [[likely]] {
      return entry->program;
    }
    return find_by_text(vm, pattern, caret, tables);
  }

  void clear(const Allocator& allocator);

 private:
  // A block that goes on with the steps, and then a copy of the text.
  struct Entry {
    PatternProgram program;
    const String* last_key;
    std::uint64_t last_epoch;
    std::string_view text;
    std::size_t block_size;
    Caret caret;
  };

  static constexpr std::size_t kSlots = 1024;
  static constexpr std::size_t kMaxEntries = kSlots / 2;
  static constexpr std::size_t kMaxBytes = 512 * 1024;  // the latest entry may go beyond

  [[gnu::noinline]] const PatternProgram& find_by_text(Vm& vm, String& pattern, Caret caret,
                                                       CharacterTables& tables);
  Entry* compile(Vm& vm, std::string_view pattern, Caret caret, CharacterTables& tables);

  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::array<Entry*, kSlots> slots_{};
};

}  // namespace perilune
