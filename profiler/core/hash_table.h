// Hash tables that survive a lack of memory.
//
// Abseil's are left broken if they fail to grow, or if making an entry throws, and then even their
// destructors crash. These make the entry and the room first. So an insertion that throws
// `bad_alloc` changes nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace perilune::profiler {

// What maps and sets have in common.
template <typename Table>
class HashTable : protected Table {
 public:
  using typename Table::const_iterator;
  using typename Table::iterator;
  using typename Table::key_type;
  using typename Table::value_type;

  using Table::begin;
  using Table::clear;
  using Table::contains;
  using Table::empty;
  using Table::end;
  using Table::erase;
  using Table::extract;
  using Table::find;
  using Table::size;

  HashTable() = default;
  HashTable(HashTable&&) noexcept = default;
  HashTable& operator=(HashTable&&) noexcept = default;
  ~HashTable() = default;

  // Abseil never tries to grow a table that is under three quarters full.
  [[nodiscard]] bool has_room() const { return (size() + 1) * 4 <= Table::capacity() * 3; }
  // Ensures that the table need not grow at the next insertion.
  void make_room() {
    if (!has_room()) grow_to((Table::capacity() * 2) + 1);
  }
  void reserve(std::size_t count) {
    if (count * 4 > Table::capacity() * 3) grow_to(((count * 4) + 2) / 3);
  }
  template <typename Predicate>
  void erase_if(Predicate is_unwanted) {
    absl::erase_if(static_cast<Table&>(*this), is_unwanted);
  }

 private:
  [[gnu::noinline]] void grow_to(std::size_t capacity) {
    constexpr std::size_t kLeastCapacity = 15;
    Table larger(std::max(kLeastCapacity, capacity));
    larger.merge(static_cast<Table&>(*this));
    Table::swap(larger);
  }
};

template <typename Key, typename Value, typename... HashAndEqual>
class HashMap : public HashTable<absl::flat_hash_map<Key, Value, HashAndEqual...>> {
  using Table = absl::flat_hash_map<Key, Value, HashAndEqual...>;

 public:
  using Table::at;

  template <typename GivenKey = Key, typename... Arguments>
  std::pair<typename Table::iterator, bool> try_emplace(GivenKey&& key, Arguments&&... arguments) {
    if constexpr (std::is_nothrow_constructible_v<Key, GivenKey> &&
                  std::is_nothrow_constructible_v<Value, Arguments...>) {
      if (this->has_room()) {
        return Table::try_emplace(std::forward<GivenKey>(key),
                                  std::forward<Arguments>(arguments)...);
      }
    }
    if (const auto found = this->find(key); found != this->end()) return {found, false};
    auto own_key = Key(std::forward<GivenKey>(key));
    auto value = Value(std::forward<Arguments>(arguments)...);
    this->make_room();
    return Table::try_emplace(std::move(own_key), std::move(value));
  }

  template <typename GivenKey = Key>
  Value& operator[](GivenKey&& key) {
    return try_emplace(std::forward<GivenKey>(key)).first->second;
  }
};

template <typename Key, typename... HashAndEqual>
class HashSet : public HashTable<absl::flat_hash_set<Key, HashAndEqual...>> {
  using Table = absl::flat_hash_set<Key, HashAndEqual...>;

 public:
  std::pair<typename Table::iterator, bool> insert(Key key) {
    this->make_room();
    return Table::insert(std::move(key));
  }
};

}  // namespace perilune::profiler
