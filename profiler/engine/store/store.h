// What every part of a profiler writes into.
//
// One thread, the program's, does all the writing. Figures that probes change are relaxed atomics.
// `mutex` guards the rest, and the growth of every container, against snapshots from other
// threads. It is never held while the program runs, so a snapshot never waits for a long call.
#pragma once

#include "profiler/core/config.h"
#include "profiler/engine/store/call_tree.h"
#include "profiler/engine/store/event_ring.h"
#include "profiler/engine/store/function_table.h"
#include "profiler/engine/store/losses.h"
#include "profiler/engine/store/profile_clock.h"
#include "profiler/engine/store/run_outline.h"
#include "profiler/engine/store/trace_cursor.h"

namespace perilune::profiler {

struct Store {
  explicit Store(const Clock* injected) : clock(injected) {}

  mutable Mutex mutex;
  Losses losses;
  TraceCursor cursor;
  ProfileClock clock;
  EventRing ring;
  RunOutline outline;
  Nanoseconds hogging_ns = 0;  // The time sampled in coroutines whose zones have run for long.
  FunctionTable functions{mutex, losses};
  CallTree tree{mutex, losses};
  Config config;
  Figures figures;
  bool has_open_zones = false;

  // A recording has the ring's events as they come.
  [[nodiscard]] bool keeps_outline() const {
    return config.max_events > 0 && config.record.empty();
  }
  [[nodiscard]] bool traces() const { return config.mode == Mode::Trace; }
};

}  // namespace perilune::profiler
