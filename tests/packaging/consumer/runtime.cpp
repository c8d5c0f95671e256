// The least that embeds the profiler: one zone, printed as a folded stack.

#include <cstdio>

#include "profiler/core/profiler.h"
#include "profiler/export/output.h"

using namespace perilune::profiler;

struct EmptyRuntime : Runtime {
  void walk_stack(StackWalk&) override {}
};

int main() {
  EmptyRuntime runtime;
  Profiler profiler(runtime, {.program = "consumer"});
  if (!profiler.start({.mode = Mode::Trace}).ok()) return 1;
  profiler.close_zone(profiler.open_zone(profiler.define_zone("step")));
  profiler.stop();
  std::fputs(folded_stacks(profiler.snapshot(), Weight::Calls, 0).c_str(), stdout);
}
