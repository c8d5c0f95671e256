// A VM's compiled patterns, by their text.
//
// The cache keeps no Lua object alive. Instead an entry remembers the string that it was last found
// by; that address still means the same text until the collector next finishes marking.
//
// Its size follows the heap's. Compiling a pattern costs several times as much as a short match, so
// a full cache takes in only one of many patterns that it lacks, and the others are matched without
// it. However many patterns a program goes through, it spends little on compiling them, and those
// that it uses often soon get in.
#pragma once

#include <span>

#include "runtime/vm.h"
#include "vm/stdlib/pattern/program.h"

namespace perilune {

// A program lasts until the next pattern is looked up, or anything is allocated.
class PatternCache {
 public:
  explicit PatternCache(Vm& vm) : vm_(vm) {}
  PatternCache(const PatternCache&) = delete;
  PatternCache& operator=(const PatternCache&) = delete;
  ~PatternCache() { clear(); }

  // Null unless the pattern was found by this very string, and not long ago.
  [[gnu::always_inline]] const PatternProgram* find_recent(const String& pattern,
                                                           Caret caret) const {
    const Entry* entry = chains_[pattern.hash & chain_mask_];
    const bool found = entry != nullptr && entry->last_key == &pattern && entry->caret == caret &&
                       entry->last_epoch == vm_.collector.marks_finished();
    return found ? &entry->program : nullptr;
  }
  // Null if the cache lacks the pattern, and doesn't take it in this time.
  const PatternProgram* find(String& pattern, Caret caret, CharacterTables& tables);
  // For a pattern that `find` didn't give. Raises when memory runs out.
  const PatternProgram& add(String& pattern, Caret caret, CharacterTables& tables);

  void clear();

 private:
  // A block that goes on with the steps, and then a copy of the text.
  struct Entry {
    PatternProgram program;
    const String* last_key;
    std::uint64_t last_epoch;
    Caret caret;
    std::uint32_t hash;
    Entry* next;
    std::string_view text;
    std::size_t block_size;
  };

  static std::size_t block_size_for(const String& pattern, std::size_t steps);
  std::size_t max_bytes() const;
  const PatternProgram& fill(void* block, std::size_t steps, String& pattern, Caret caret,
                             CharacterTables& tables);
  const PatternProgram& put_first(Entry& entry, const String& key);
  void evict_down_to(std::size_t bytes);
  void grow_chains();
  void free_chains();

  Vm& vm_;
  Entry* only_chain_ = nullptr;  // until there is an array of them
  Entry** chains_ = &only_chain_;
  std::size_t chain_mask_ = 0;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t next_victim_ = 0;  // a chain
  std::size_t misses_to_ignore_ = 0;
};

}  // namespace perilune
