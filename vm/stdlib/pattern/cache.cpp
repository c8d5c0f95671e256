#include "vm/stdlib/pattern/cache.h"

#include <algorithm>
#include <new>
#include <utility>

namespace perilune {

void PatternCache::clear(const Allocator& allocator) {
  for (Entry*& slot : slots_) {
    if (Entry* entry = std::exchange(slot, nullptr)) allocator.free(entry, entry->block_size);
  }
  count_ = bytes_ = 0;
}

PatternCache::Entry* PatternCache::compile(Vm& vm, std::string_view pattern, Caret caret,
                                           CharacterTables& tables) {
  // No pattern has more steps than bytes, and one to end it. A long one is compiled again if this
  // guess is short.
  constexpr std::size_t kUsualSteps = 24;
  std::size_t capacity = std::min(pattern.size() + 1, kUsualSteps);
  while (true) {
    const std::size_t size = sizeof(Entry) + capacity * sizeof(PatternStep) + pattern.size();
    auto* entry = static_cast<Entry*>(vm.heap.allocate_uncounted(size));
    auto* steps = reinterpret_cast<PatternStep*>(entry + 1);
    auto* copy = reinterpret_cast<char*>(steps + capacity);
    const std::string_view text(copy, pattern.copy(copy, pattern.size()));
    const PatternProgram program = compile_pattern(text, caret, tables, steps, capacity);
    if (program.step_count <= capacity) {
      ++count_;
      bytes_ += size;
      return new (entry) Entry{program, nullptr, 0, text, size, caret};
    }
    vm.heap.allocator.free(entry, size);
    capacity = program.step_count;
  }
}

const PatternProgram& PatternCache::find_by_text(Vm& vm, String& pattern, Caret caret,
                                                 CharacterTables& tables) {
  const std::size_t home = (pattern.is_short() ? pattern.hash : pattern.long_hash()) % kSlots;
  std::size_t slot = home;
  while (slots_[slot] != nullptr &&
         (slots_[slot]->text != pattern.view() || slots_[slot]->caret != caret)) {
    slot = (slot + 1) % kSlots;
  }
  if (slots_[slot] == nullptr) {
    if (count_ == kMaxEntries || bytes_ > kMaxBytes) {
      clear(vm.heap.allocator);
      slot = home;
    }
    slots_[slot] = compile(vm, pattern.view(), caret, tables);
  }
  Entry& entry = *slots_[slot];
  entry.last_key = &pattern;
  entry.last_epoch = vm.collector.marks_finished();
  return entry.program;
}

}  // namespace perilune
