// Finds rows of a table by key, adding those that are new.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "profiler/core/hash_table.h"

namespace perilune::profiler {

template <typename Key>
class KeyedRows {
 public:
  // The index in `rows` of the row with `key`. If there is none, `blank` becomes it.
  template <typename Row>
  std::size_t place(std::vector<Row>& rows, Key key, const Row& blank) {
    const auto [entry, added] = positions_.try_emplace(std::move(key), rows.size());
    if (added) rows.push_back(blank);
    return entry->second;
  }

  template <typename Row>
  Row& row(std::vector<Row>& rows, Key key, const Row& blank) {
    const std::size_t position = place(rows, std::move(key), blank);
    return rows[position];
  }

 private:
  HashMap<Key, std::size_t> positions_;
};

}  // namespace perilune::profiler
