// Zones as requests, and the waits of coroutines, in the order that reports give them.
#pragma once

#include "profiler/core/profile.h"

namespace perilune::profiler {

// Leaves the slowest few of each zone, and all of those slowest first.
void keep_slowest_runs(std::vector<ZoneRun>& runs);

// These are largest first.
std::vector<ZoneFigures> zone_rows(const Profile& profile);
std::vector<const ZoneRun*> slowest_runs(const Profile& profile);
std::vector<Wait> wait_rows(const Profile& profile);

}  // namespace perilune::profiler
