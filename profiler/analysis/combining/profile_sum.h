// The running sum inside a ProfileMerger, with the indexes that join each table by content.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "profiler/analysis/combining/merge.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/tree_builder.h"

namespace perilune::profiler {

// Timestamps are times since the Unix epoch and the tree is in the builder.
struct ProfileSum {
  // What one worker's latest increment has added to the live heap.
  struct LiveShare {
    std::vector<std::pair<std::size_t, AllocationSite>> sites;
    std::vector<std::pair<NodeId, Weights>> nodes;
    Nanoseconds until_unix_ns = 0;  // The end of that increment.
  };

  // The units must be the same.
  void add(const Profile& input, Coverage coverage);
  void withdraw(LiveShare& share);

  Profile profile;
  TreeBuilder tree;
  std::size_t inputs = 0;
  std::int64_t time = 0;  // The tree's total.
  // The files that the inputs call by one name.
  struct Namesakes {
    std::vector<Function> distinct;              // A function of each.
    std::map<std::string, std::size_t> numbers;  // In those, by path.
  };
  std::map<std::string, Namesakes> namesakes;

  KeyedRows<std::string> functions, types, phases, tasks, workers, notes, sources;
  KeyedRows<std::pair<std::uint64_t, std::uint64_t>> records, edges, lines, sites, branches;
  KeyedRows<std::pair<std::uint64_t, std::uint64_t>> zones, waits;
  std::vector<LiveShare> live;  // By worker.
  // By the start of each run and its worker.
  HashMap<std::pair<Nanoseconds, WorkerId>, std::pair<Nanoseconds, BlockedStack>> unfinished;
};

// Such a profile has no say in the units or the accuracy of a sum.
inline bool is_blank(const Profile& profile) {
  return !profile.mode && profile.figures == Figures{};
}

// A stable sort by an integer. Sorting positions keeps it to one instantiation for all rows.
template <typename Row, typename Key>
void keep_first_by(std::vector<Row>& rows, std::size_t limit, Key key) {
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  for (const Row& row : rows) order.emplace_back(key(row), order.size());
  if (rows.size() <= limit && std::is_sorted(order.begin(), order.end())) return;
  std::sort(order.begin(), order.end());
  order.resize(std::min(limit, order.size()));
  std::vector<Row> kept;
  kept.reserve(order.size());
  for (const auto& entry : order) kept.push_back(std::move(rows[entry.second]));
  rows = std::move(kept);
}

}  // namespace perilune::profiler
