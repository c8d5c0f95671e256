// What every part of a profiler writes into.
//
// One thread, the program's, does all the writing. Figures that probes change are relaxed atomics.
// `mutex` guards the rest, and the growth of every container, against snapshots from other
// threads. It is never held while the program runs, so a snapshot never waits for a long call.
#pragma once

#include <mutex>

#include "profiler/core/call_tree.h"
#include "profiler/core/config.h"
#include "profiler/core/event_ring.h"
#include "profiler/core/function_table.h"
#include "profiler/core/losses.h"
#include "profiler/core/timeline.h"
#include "profiler/core/trace_cursor.h"

namespace perilune::profiler {

struct Ledger {
  explicit Ledger(const Clock* clock) : timeline(clock) {}

  mutable std::mutex mutex;
  Losses losses;
  TraceCursor cursor;
  Timeline timeline;
  EventRing ring;
  FunctionTable functions{mutex, losses};
  CallTree tree{mutex, losses};
  Config config;

  [[nodiscard]] bool traces() const { return config.mode == Mode::Trace; }
};

}  // namespace perilune::profiler
