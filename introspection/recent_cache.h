// A table that remembers one entry for each hash. It starts small and grows with its misses, so a
// host's thousands of little states don't each pay for a large program's.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>

namespace perilune::introspection {

// `kMostEntries` is a power of two.
template <typename Entry, std::size_t kMostEntries>
class RecentCache {
 public:
  RecentCache() = default;
  RecentCache(const RecentCache&) = delete;
  RecentCache& operator=(const RecentCache&) = delete;

  Entry& operator[](std::size_t hash) { return entries_[hash & mask_]; }

  // Comes before an entry is replaced. It may forget them all.
  void note_miss() noexcept {
    if (size() == kMostEntries || ++misses_ < size() / 2) return;
    misses_ = 0;
    const std::size_t larger = std::min(4 * size(), kMostEntries);
    Entry* const entries = new (std::nothrow) Entry[larger];
    if (entries == nullptr) return;
    grown_.reset(entries_ = entries);
    mask_ = larger - 1;
  }
  void clear() { std::fill_n(entries_, size(), Entry{}); }

 private:
  [[nodiscard]] std::size_t size() const { return mask_ + 1; }

  std::array<Entry, 64> first_{};
  Entry* entries_ = first_.data();
  std::size_t mask_ = first_.size() - 1;
  std::size_t misses_ = 0;
  std::unique_ptr<Entry[]> grown_;
};

}  // namespace perilune::introspection
