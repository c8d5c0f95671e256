// The cost of each of the profiler's own operations. An argument is a size, and the time per item
// should not grow with it, except for a sample, which walks the stack.
#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "profiler/engine/engine.h"

namespace perilune::profiler {
namespace {

// A program that stands still, `depth` calls deep.
class Subject final : public Runtime {
 public:
  explicit Subject(const Config& config, std::int64_t depth = 1, std::int64_t distinct = 1)
      : depth_(static_cast<StackPosition>(depth)) {
    for (std::int64_t i = 0; i < distinct; ++i) {
      functions.push_back(
          profiler.define({.kind = FunctionKind::Script, .name = std::to_string(i)}));
    }
    profiler.start(config).IgnoreError();
  }

  void walk_stack(StackWalk& walk) override {
    for (StackPosition at = depth_; at > 0 && walk.add_frame(functions[0], at, 1);) --at;
  }
  [[nodiscard]] StackPosition above() const { return depth_ + 1; }

  Engine profiler{*this, {}};
  std::vector<FunctionId> functions;

 private:
  StackPosition depth_;
};

void clock_read(benchmark::State& state) {
  ProfileClock clock(nullptr);
  clock.restart();
  for (auto _ : state) benchmark::DoNotOptimize(clock.now());
}
BENCHMARK(clock_read);

void ring_push(benchmark::State& state) {
  EventRing ring;
  ring.reset(static_cast<std::size_t>(state.range()));
  Nanoseconds time = 0;
  for (auto _ : state) ring.push({.timestamp_ns = ++time});
}
BENCHMARK(ring_push)->Arg(1000)->Arg(1'000'000);

void counted_call(benchmark::State& state) {
  Subject subject({});
  CallCounter& counter =
      subject.profiler.call_counter(FunctionId::Root, subject.functions[0], false);
  for (auto _ : state) counter.add();
}
BENCHMARK(counted_call);

void traced_call(benchmark::State& state) {
  Subject subject({.mode = Mode::Trace, .hz = 1}, state.range(0), state.range(1));
  std::size_t next = 0;
  for (auto _ : state) {
    subject.profiler.enter(subject.functions[next], subject.above());
    subject.profiler.exit(subject.above());
    if (++next == subject.functions.size()) next = 0;
  }
}
BENCHMARK(traced_call)->ArgNames({"depth", "functions"})->ArgsProduct({{10, 100}, {1, 100, 1000}});

void traced_switch(benchmark::State& state) {
  Subject subject({.mode = Mode::Trace, .hz = 1});
  Engine& profiler = subject.profiler;
  std::vector<Coroutine*> coroutines(static_cast<std::size_t>(state.range()));
  for (Coroutine*& coroutine : coroutines) coroutine = profiler.create_coroutine(FunctionId::Other);
  std::size_t next = 0;
  for (auto _ : state) {
    profiler.switch_to(*coroutines[next]);
    profiler.switch_to(profiler.main_coroutine());
    if (++next == coroutines.size()) next = 0;
  }
}
BENCHMARK(traced_switch)->Arg(100)->Arg(1000);

void zone(benchmark::State& state) {
  Subject subject({.hz = 1}, state.range());
  Engine& profiler = subject.profiler;
  for (auto _ : state) profiler.close_zone(profiler.open_zone(profiler.define_zone("physics")));
}
BENCHMARK(zone)->Arg(10)->Arg(100);

void tick_and_sample(benchmark::State& state) {
  Subject subject({.mode = Mode::Sample, .hz = 1}, state.range());
  for (auto _ : state) {
    subject.profiler.tick();
    subject.profiler.take_sample();
  }
}
BENCHMARK(tick_and_sample)->Arg(10)->Arg(100)->Arg(1000)->Arg(100'000);

void snapshot(benchmark::State& state) {
  constexpr std::size_t kFunctions = 1000;
  Subject subject({.mode = Mode::Trace, .hz = 1, .max_events = 0}, 1, kFunctions);
  for (std::size_t node = 0; node < static_cast<std::size_t>(state.range()); ++node) {
    subject.profiler.enter(subject.functions[node / kFunctions], 2);
    subject.profiler.enter(subject.functions[node % kFunctions], 3);
  }
  for (auto _ : state) benchmark::DoNotOptimize(subject.profiler.snapshot());
  state.SetItemsProcessed(state.iterations() * state.range());
}
BENCHMARK(snapshot)->Arg(10'000)->Arg(100'000);

}  // namespace
}  // namespace perilune::profiler
