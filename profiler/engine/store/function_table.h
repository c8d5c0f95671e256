// Every function that the profiler has been told of, with its flat figures.
//
// Names are copied, so a function is still named after its code has been freed. Equal definitions
// share an id, so loading the same code again and again takes no more memory.
#pragma once

#include <deque>
#include <limits>
#include <string_view>
#include <vector>

#include "profiler/core/hash_table.h"
#include "profiler/core/profile.h"
#include "profiler/engine/store/losses.h"
#include "profiler/engine/store/relaxed.h"
#include "profiler/system/locks.h"

namespace perilune::profiler {

// Only a program that generates code without end has more.
inline constexpr std::size_t kMaxFunctions = std::size_t{1} << 20;
// Longer names of functions, zones and tasks are cut.
inline constexpr std::size_t kMaxNameBytes = 1024;
// Zone and task names may be made from data, so each kind has a bound.
inline constexpr std::size_t kMaxDistinctNames = 65'536;

struct FunctionFigures {
  static constexpr Nanoseconds kNoCall = std::numeric_limits<Nanoseconds>::max();

  Relaxed<Nanoseconds> self_ns, total_ns;
  Relaxed<Nanoseconds> min_ns = kNoCall, max_ns;
  // In `trace`: the innermost coroutine that has it on its stack, and since when any has.
  Relaxed<Coroutine*> holder;
  Relaxed<Nanoseconds> active_since;
  Relaxed<Nanoseconds> cpu_self_ns, cpu_total_ns, compiled_ns;
  Relaxed<std::uint64_t> closures_created, zone_entries;
  std::uint64_t last_sample = 0;  // So that a sample counts a recursive function once.
};

struct FunctionEntry : FunctionFigures {
  FunctionId id = FunctionId::None;
  bool captures = false;
  Function definition;
  bool is_own = false;  // The user's code, and not a library's.
};

// Entries never move. `mutex` is taken to add one, and another thread holds it to read.
class FunctionTable {
 public:
  FunctionTable(Mutex& mutex, Losses& losses);

  // These give `FunctionId::Other` when there is no room.
  FunctionId define(const Function& function) noexcept;
  FunctionId define_zone(std::string_view name) noexcept;

  [[nodiscard]] bool contains(const Function& function) const { return ids_.contains(&function); }
  FunctionEntry& operator[](FunctionId id) { return *by_id_[index_of(id)]; }
  [[nodiscard]] const std::deque<FunctionEntry>& entries() const { return entries_; }
  void clear_figures();

 private:
  struct ByContents {
    std::size_t operator()(const Function* function) const;
    bool operator()(const Function* a, const Function* b) const { return *a == *b; }
  };

  FunctionId find_or_add(const Function& function);

  Mutex& mutex_;
  Losses& losses_;
  std::deque<FunctionEntry> entries_;
  std::vector<FunctionEntry*> by_id_;
  HashMap<const Function*, FunctionId, ByContents, ByContents> ids_;
  HashMap<std::string_view, FunctionId> zones_;
  FunctionId last_zone_ = FunctionId::None;
};

}  // namespace perilune::profiler
