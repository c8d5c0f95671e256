// Measures how long `trace`'s probes take at this moment, on a tracer of its own.
//
// Their cost is taken out of the times, and is several times that of a small function. A
// processor's speed moves by a third from one moment to the next, with its frequency and with the
// load on a core that it shares. So a cost is kept with the pace at which it was measured, and
// scaled to the pace at each sample.
#pragma once

#include "profiler/core/runtime.h"
#include "profiler/engine/tracer.h"

namespace perilune::profiler {

class ProbeGauge {
 public:
  ProbeGauge();

  // The nanoseconds that an enter and an exit take together. This takes about 2 µs.
  double read_pace() noexcept;
  // The cost of the profiler's own half of each probe.
  ProbeCost own_cost();

 private:
  double time_calls(int count) noexcept;

  Store store_{nullptr};
  Tracer tracer_{store_};
  Coroutine coroutine_;
};

}  // namespace perilune::profiler
