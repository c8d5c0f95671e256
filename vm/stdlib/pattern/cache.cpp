#include "vm/stdlib/pattern/cache.h"

#include <algorithm>
#include <new>
#include <utility>

#include "vm/stdlib/pattern/parser.h"

namespace perilune {
namespace {

// A prime, so that a loop over several patterns doesn't always offer the same one.
constexpr std::size_t kMissesPerAdmission = 61;
// A pattern with more steps took longer to compile, so more misses have to pay for it.
constexpr std::size_t kUsualSteps = 16;
// Most patterns are then first in their chain, where `find_recent` looks.
constexpr std::size_t kChainsPerEntry = 4;
constexpr std::size_t kFirstChainCount = 32;

std::uint32_t hash_of(String& pattern) {
  return pattern.is_short() ? pattern.hash : pattern.long_hash();
}

}  // namespace

const PatternProgram* PatternCache::find(String& pattern, Caret caret, CharacterTables& tables) {
  const std::uint32_t hash = hash_of(pattern);
  for (Entry** link = &chains_[hash & chain_mask_]; *link != nullptr; link = &(*link)->next) {
    Entry& entry = **link;
    if (entry.hash != hash || entry.caret != caret || entry.text != pattern.view()) continue;
    *link = entry.next;
    return &put_first(entry, pattern);
  }
  if (misses_to_ignore_ > 0) {
    --misses_to_ignore_;
    return nullptr;
  }
  const std::size_t steps = count_steps(pattern.view(), caret, tables);
  const std::size_t size = block_size_for(pattern, steps);
  const bool is_full = bytes_ + size > max_bytes();
  if (is_full) evict_down_to(max_bytes() - std::min(size, max_bytes()));
  void* block = vm_.heap.try_allocate_internal(size);
  if (is_full || block == nullptr) {
    misses_to_ignore_ = kMissesPerAdmission * (1 + steps / kUsualSteps) - 1;
  }
  return block != nullptr ? &fill(block, steps, pattern, caret, tables) : nullptr;
}

const PatternProgram& PatternCache::add(String& pattern, Caret caret, CharacterTables& tables) {
  const std::size_t steps = count_steps(pattern.view(), caret, tables);
  const std::size_t size = block_size_for(pattern, steps);
  evict_down_to(max_bytes() - std::min(size, max_bytes()));
  return fill(vm_.heap.allocate_internal(size), steps, pattern, caret, tables);
}

void PatternCache::clear() {
  evict_down_to(0);
  free_chains();
  only_chain_ = nullptr;
  chains_ = &only_chain_;
  chain_mask_ = 0;
}

std::size_t PatternCache::block_size_for(const String& pattern, std::size_t steps) {
  return sizeof(Entry) + steps * sizeof(PatternStep) + pattern.length;
}

// A single entry may go beyond this.
std::size_t PatternCache::max_bytes() const {
  return vm_.collector.least_growth() / 2 + vm_.heap.program_bytes() / 16;
}

const PatternProgram& PatternCache::fill(void* block, std::size_t steps, String& pattern,
                                         Caret caret, CharacterTables& tables) {
  auto* first_step = reinterpret_cast<PatternStep*>(static_cast<Entry*>(block) + 1);
  auto* copy = reinterpret_cast<char*>(first_step + steps);
  const std::string_view text(copy, pattern.view().copy(copy, pattern.length));
  auto* entry = new (block) Entry{.program = compile_pattern(text, caret, tables, first_step),
                                  .last_key = nullptr,
                                  .last_epoch = 0,
                                  .caret = caret,
                                  .hash = hash_of(pattern),
                                  .next = nullptr,
                                  .text = text,
                                  .block_size = block_size_for(pattern, steps)};
  bytes_ += entry->block_size;
  if (++count_ * kChainsPerEntry > chain_mask_) grow_chains();
  return put_first(*entry, pattern);
}

const PatternProgram& PatternCache::put_first(Entry& entry, const String& key) {
  entry.next = std::exchange(chains_[entry.hash & chain_mask_], &entry);
  entry.last_key = &key;
  entry.last_epoch = vm_.collector.marks_finished();
  return entry.program;
}

// Going round the chains picks entries as good as at random. Evicting the least recently used would
// lose every pattern of a loop that is just too long.
void PatternCache::evict_down_to(std::size_t bytes) {
  while (bytes_ > bytes) {
    Entry*& chain = chains_[next_victim_++ & chain_mask_];
    if (chain == nullptr) continue;
    Entry* victim = std::exchange(chain, chain->next);
    --count_;
    bytes_ -= victim->block_size;
    vm_.heap.free_internal(victim, victim->block_size);
  }
}

// Without the memory for more, the chains just get longer.
void PatternCache::grow_chains() {
  const std::size_t count = std::max((chain_mask_ + 1) * 2, kFirstChainCount);
  auto* grown = static_cast<Entry**>(vm_.heap.try_allocate_internal(count * sizeof(void*)));
  if (grown == nullptr) return;
  std::fill_n(grown, count, nullptr);
  for (Entry* chain : std::span(chains_, chain_mask_ + 1)) {
    while (chain != nullptr) {
      Entry* entry = std::exchange(chain, chain->next);
      entry->next = std::exchange(grown[entry->hash & (count - 1)], entry);
    }
  }
  free_chains();
  chains_ = grown;
  chain_mask_ = count - 1;
}

void PatternCache::free_chains() {
  if (chains_ == &only_chain_) return;
  vm_.heap.free_internal(static_cast<void*>(chains_), (chain_mask_ + 1) * sizeof(void*));
}

}  // namespace perilune
