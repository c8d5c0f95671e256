// Profiles as the endpoints under /debug/pprof give them.
#pragma once

#include "profiler/analysis/narrowing/filter.h"
#include "profiler/core/profile.h"
#include "profiler/live/page_server.h"
#include "profiler/report/report_options.h"

namespace perilune::profiler {

// A scraper files each sample type under the endpoint's name, so each has only its own.
Reply time_scrape(Profile profile, const ReportOptions& options);
Reply heap_scrape(Profile profile, const ReportOptions& options);
// `after` is a later state of the same sum.
Reply heap_change_scrape(const Profile& before, const Profile& after, const StackFilter& filter,
                         const ReportOptions& options);

}  // namespace perilune::profiler
