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

  // Only closed runs have figures, which would hide one that hangs. So the log is told of the open
  // run that is furthest past the longest of its name, if there is any.
  [[nodiscard]] Nanoseconds time_overdue(const OpenZone& zone, Nanoseconds running) const;
  void set_overdue(const OpenZone* zone) noexcept;
  void forget(ZoneToken token) {
    if (overdue_.token == token) set_overdue(nullptr);
  }

  // The caller holds the lock for these.
  void clear();
  void copy_to(Profile& profile) const;
  void add_note_on_overdue(Profile& profile) const;

 private:
  struct Name {
    ZoneFigures figures;
    std::vector<ZoneRun> slowest;  // Slowest first.
    // For a recording, in which any range of time should have its own slow runs: the slowest of
    // each of the last few half seconds.
    std::map<Nanoseconds, ZoneRun> recent;
  };

  struct Overdue {
    ZoneToken token = ZoneToken::None;
    FunctionId zone = FunctionId::None;
    Nanoseconds began = 0;
    std::string text{};
  };

  Name& name_of(FunctionId zone);
  void describe(const OpenZone& zone, ZoneRun& run) const;
  void keep(Name& name, const OpenZone& zone, ZoneRun run, Nanoseconds period);

  Store& store_;
  HashMap<FunctionId, std::unique_ptr<Name>> names_;
  Name* last_name_ = nullptr;
  std::size_t kept_nodes_ = 0;
  Overdue overdue_;
};

}  // namespace perilune::profiler
