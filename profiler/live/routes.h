// What the page server answers. docs/recording.md lists the paths.
#pragma once

#include "profiler/analysis/narrowing/filter.h"
#include "profiler/live/followed_recording.h"
#include "profiler/live/page_server.h"
#include "profiler/report/report_options.h"

namespace perilune::profiler {

// The arguments must outlive the routes.
Routes live_routes(FollowedRecording& recording, const StackFilter& filter,
                   const ReportOptions& options);
// For a profile that is complete: its HTML report, and all of it for pprof.
Routes report_routes(const Profile& profile, const ReportOptions& options);

}  // namespace perilune::profiler
