#include "profiler/engine/probe_gauge.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace perilune::profiler {
namespace {

constexpr int kWarmingCalls = 4;
constexpr int kTimedCalls = 20;
constexpr std::size_t kRoom = 16;

}  // namespace

ProbeGauge::ProbeGauge() {
  store_.ring.reset(kRoom);
  store_.tree.clear(kRoom);
  store_.clock.restart();
  tracer_.clear();
  tracer_.resume(coroutine_);
}

double ProbeGauge::time_calls(int count) noexcept {
  const Nanoseconds start = store_.clock.now();
  for (int i = 0; i < count; ++i) {
    tracer_.enter(FunctionId::Other, 1, false);
    tracer_.exit(1);
  }
  return static_cast<double>(store_.clock.now() - start) / count;
}

double ProbeGauge::read_pace() noexcept {
  time_calls(kWarmingCalls);
  // The lesser of two, since one may be interrupted. A coarse clock may see no time pass.
  return std::max(std::min(time_calls(kTimedCalls), time_calls(kTimedCalls)), 1.0);
}

ProbeCost ProbeGauge::own_cost() {
  std::array<double, 9> paces{};
  for (double& pace : paces) pace = read_pace();
  std::ranges::sort(paces);
  const double pace = paces[paces.size() / 2];
  const Nanoseconds call = std::llround(pace);
  const Nanoseconds half = call / 2;
  return {
      .enter = call - half, .exit = half, .allocation = half, .task_switch = half, .pace = pace};
}

}  // namespace perilune::profiler
