#include "profiler/core/probe_cost.h"

#include <algorithm>
#include <array>

#include "profiler/core/tracer.h"

namespace perilune::profiler {
namespace {

ProbeCost measure_own_probe_cost() {
  constexpr int kCalls = 200;
  Ledger ledger(nullptr);
  Tracer tracer(ledger);
  Coroutine coroutine;
  ledger.ring.reset(kCalls);
  ledger.tree.clear(kCalls);
  ledger.timeline.restart();
  tracer.clear();
  tracer.resume(coroutine);

  // The median, since some rounds are interrupted.
  std::array<Nanoseconds, 9> rounds{};
  for (Nanoseconds& round : rounds) {
    const Nanoseconds start = ledger.timeline.now();
    for (int i = 0; i < kCalls; ++i) {
      tracer.enter(FunctionId::Other, 1, false);
      tracer.exit(1);
    }
    round = (ledger.timeline.now() - start) / kCalls;
  }
  std::ranges::sort(rounds);
  const Nanoseconds call = rounds[rounds.size() / 2];
  const Nanoseconds half = call / 2;
  return {.enter = call - half, .exit = half, .allocation = half, .task_switch = half};
}

}  // namespace

ProbeCost own_probe_cost() {
  static const ProbeCost kCost = measure_own_probe_cost();
  return kCost;
}

}  // namespace perilune::profiler
