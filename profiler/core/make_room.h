// Growing a hash table in a way that survives a lack of memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perilune::profiler {

template <typename Table>
bool has_room(const Table& table) {
  return (table.size() + 1) * 4 <= table.capacity() * 3;
}

// Ensures that the next insertion allocates nothing, or throws `bad_alloc` and changes nothing.
// Abseil's tables are left broken if they fail to grow by themselves, which they never try to do
// while they are under three quarters full.
template <typename Table>
void make_room(Table& table) {
  constexpr std::size_t kLeastCapacity = 31;
  if (has_room(table)) return;
  Table larger(std::max(kLeastCapacity, (table.capacity() * 2) + 1), table.hash_function(),
               table.key_eq());
  for (auto& entry : table) larger.insert(std::move(entry));
  table.swap(larger);
}

}  // namespace perilune::profiler
