// A table of counters that are found by key and never move.
//
// Only the program's thread looks rows up. It takes `mutex` to add one, and another thread holds
// it to read. When memory runs out, all new keys share a row that no report shows.
#pragma once

#include <deque>
#include <new>

#include "profiler/core/hash_table.h"
#include "profiler/engine/store/losses.h"
#include "profiler/system/locks.h"

namespace perilune::profiler {

// `Row` names its `Key`, and is constructible from one.
template <typename Row>
class CounterTable {
 public:
  using Key = typename Row::Key;

  CounterTable(Mutex& mutex, Losses& losses) : mutex_(mutex), losses_(losses) {}

  Row& operator[](const Key& key) noexcept {
    const auto found = index_.find(key);
    return found != index_.end() ? *found->second : add(key);
  }

  std::deque<Row>& rows() { return rows_; }
  [[nodiscard]] const std::deque<Row>& rows() const { return rows_; }

 private:
  Row& add(const Key& key) noexcept {
    try {
      index_.make_room();
      const std::lock_guard lock(mutex_);
      return *index_.try_emplace(key, &rows_.emplace_back(key)).first->second;
    } catch (const std::bad_alloc&) {
      losses_.note(Loss::Memory);
      return spare_;
    }
  }

  Mutex& mutex_;
  Losses& losses_;
  std::deque<Row> rows_;
  HashMap<Key, Row*> index_;
  Row spare_{Key{}};
};

}  // namespace perilune::profiler
