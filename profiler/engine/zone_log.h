// The runs of zones as requests: percentiles for each name, and the slowest runs with what they
// did.
//
// Memory is bounded by the number of names, of runs kept for each, and of stacks kept for a run.
#pragma once

#include <map>

#include "profiler/engine/store/coroutine.h"
#include "profiler/engine/store/store.h"

namespace perilune::profiler {

// Throws `bad_alloc`.
ZoneDetails& details_of(OpenZone& zone);
// Adds to a run of a zone. Past so many stacks and lines, only its totals grow.
void add_spending(OpenZone& zone, const ZoneSpending& spending) noexcept;

class ZoneLog {
 public:
  static constexpr std::size_t kMostNames = 1024;

  explicit ZoneLog(Store& store) : store_(store) {}

  // The zone of `owner` is being closed.
  void add(const OpenZone& zone, const Coroutine& owner, Nanoseconds now) noexcept;

  // The caller holds the lock for these two.
  void clear();
  void copy_to(Profile& profile) const;

 private:
  struct Name {
    ZoneFigures figures;
    std::vector<ZoneRun> slowest;  // Slowest first.
    // For a recording, in which any range of time should have its own slow runs: the slowest of
    // each of the last few half seconds.
    std::map<Nanoseconds, ZoneRun> recent;
  };

  Name& name_of(FunctionId zone);
  void describe(const OpenZone& zone, ZoneRun& run) const;
  void keep(Name& name, const OpenZone& zone, ZoneRun run, Nanoseconds period);

  Store& store_;
  absl::flat_hash_map<FunctionId, std::unique_ptr<Name>> names_;
  Name* last_name_ = nullptr;
  std::size_t kept_nodes_ = 0;
};

}  // namespace perilune::profiler
