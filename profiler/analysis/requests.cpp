#include "profiler/analysis/requests.h"

#include "profiler/analysis/combining/profile_sum.h"
#include "profiler/core/hash_table.h"

namespace perilune::profiler {

void keep_slowest_runs(std::vector<ZoneRun>& runs) {
  keep_first_by(runs, SIZE_MAX, [](const ZoneRun& run) { return -run.rank(); });
  HashMap<FunctionId, std::size_t> seen;
  std::vector<ZoneRun> kept;
  for (ZoneRun& run : runs) {
    if (++seen[run.zone] <= ZoneRun::kSlowestOfZone) kept.push_back(std::move(run));
  }
  runs = std::move(kept);
}

std::vector<ZoneFigures> zone_rows(const Profile& profile) {
  std::vector<ZoneFigures> rows = profile.zones;
  keep_first_by(rows, SIZE_MAX, [](const ZoneFigures& row) { return -row.durations.total_ns; });
  return rows;
}

std::vector<const ZoneRun*> slowest_runs(const Profile& profile) {
  std::vector<const ZoneRun*> runs;
  runs.reserve(profile.zone_runs.size());
  for (const ZoneRun& run : profile.zone_runs) runs.push_back(&run);
  keep_first_by(runs, SIZE_MAX, [](const ZoneRun* run) { return -run->rank(); });
  return runs;
}

std::vector<Wait> wait_rows(const Profile& profile) {
  std::vector<Wait> rows = profile.waits;
  keep_first_by(rows, SIZE_MAX, [](const Wait& row) { return -row.total_ns; });
  return rows;
}

}  // namespace perilune::profiler
