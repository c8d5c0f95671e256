#include "profiler/analysis/long_runs.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "profiler/core/hash_table.h"

namespace perilune::profiler {
namespace {

struct OpenRun {
  std::optional<LongRun> run;
  HashMap<NodeId, Nanoseconds> stacks;

  void add_sample(const Event& sample) {
    const Nanoseconds weight = std::clamp<Nanoseconds>(
        sample.value, 0, std::max<Nanoseconds>(sample.timestamp_ns - run->start_ns, 0));
    const Nanoseconds time = stacks[sample.stack] += weight;
    run->sampled_ns += weight;
    if (time <= run->stack_ns) return;
    run->stack = sample.stack;
    run->stack_ns = time;
  }
};

}  // namespace

std::vector<LongRun> longest_runs(const Profile& profile, std::size_t limit) {
  std::vector<LongRun> runs;
  std::vector<OpenRun> by_worker(std::max<std::size_t>(profile.workers.size(), 1));
  for (const Event& event : profile.events) {
    OpenRun& open = by_worker[index_of(event.worker)];
    if (event.kind == EventKind::Sample && open.run) open.add_sample(event);
    if (event.kind != EventKind::TaskSwitch) continue;
    if (open.run) {
      open.run->duration_ns = event.timestamp_ns - open.run->start_ns;
      runs.push_back(*open.run);
    }
    open = {};
    if (event.value != 0) open.run = {event.worker, event.task, event.timestamp_ns};
  }
  const auto end = runs.begin() + static_cast<std::ptrdiff_t>(std::min(limit, runs.size()));
  std::ranges::partial_sort(runs, end, std::greater(), &LongRun::duration_ns);
  runs.erase(end, runs.end());
  return runs;
}

}  // namespace perilune::profiler
