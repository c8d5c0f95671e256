#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

// Users' programs read these. More may be added, but none may go or change its value.
TEST(JsonReport, FieldsKeepTheirMeaning) {
  const std::string json = render_output(full_profile(), ".json");
  for (
      const char* fields : {
          R"({"format_version":1,"mode":"trace","wall_time_ns":1100,"cpu_time_ns":900,)",
          R"("overhead_ns":60,"outside_ns":40,"samples":3,"total_events":5,"dropped_events":11)",
          R"("event_counts":{"function_enter":14,"function_exit":14,"allocation":9,"gc_pause":1,)",
          R"("tail_call":1,"thunk_forced":0,"closure_created":3,"closure_applied":4,)",
          R"("runtime_error":0)",
          R"("functions":[{"name":"work","source":"app.lua","line":1,"calls":4,"self_ns":500,)",
          R"("total_ns":850,"cpu_self_ns":450,"cpu_total_ns":770,"mean_ns":212,"min_ns":150,)",
          R"("max_ns":300,"alloc_count":0,"alloc_bytes":0,"live_bytes":0,)",
          R"("allocations":[],"closures_created":2)",
          R"({"name":"string.rep","source":"[C]","line":0,"calls":8,)",
          R"("alloc_count":8,"alloc_bytes":800,"live_bytes":200,)",
          R"("allocations":[{"type":"string")",
          R"("allocations":[{"type":"string","count":8,"total_bytes":800,"avg_bytes":100},{"type")",
          R"("lines":[{"source":"app.lua","line":2,"self_ns":750,"alloc_count":8,)",
          R"("alloc_bytes":800,"live_bytes":200)",
          R"("tasks":[{"name":"pump","count":2,"resumes":5,"run_ns":300,"longest_run_ns":120)",
          R"("gc":{"count":1,"total_ns":100,"mean_ns":100,"max_ns":100,"p50_ns":100,"p99_ns":100,)",
          R"("cycles":1,"freed_bytes":600,"peak_heap_bytes":5000,)",
          R"("recent_ns":[100])",
          R"("frames":{"count":1,"mean_ns":1000,"p99_ns":1000,"max_ns":1000,)",
          R"("slowest":[{"index":1,"duration_ns":1000)",
          R"("metrics":[{"name":"loss","unit":"nats","count":2,"last":0.25,"min":0.25,"max":0.5,)",
          R"("mean":0.375)",
          R"("accuracy":{"time":"exact","cpu_time":"sampled",)",
          R"("notes":[{"level":"note","text":"a remark")",
      }) {
    EXPECT_THAT(json, HasSubstr(fields));
  }
}

TEST(JsonReport, LeavesOutWhatTheModeCannotKnow) {
  const auto json_in = [](Mode mode) {
    Profile profile = full_profile();
    profile.mode = mode;
    profile.figures = Figures::of(mode, true, false);
    return render_output(profile, ".json");
  };
  EXPECT_THAT(json_in(Mode::Count), Not(ContainsRegex("\"(min_ns|live_bytes)\"")));
  EXPECT_THAT(json_in(Mode::Sample),
              Not(ContainsRegex("\"(calls|event_counts|tasks|closures_created)\"")));
  EXPECT_THAT(json_in(Mode::Metrics),
              Not(ContainsRegex("\"(functions|lines|allocations|samples)\"")));
}

}  // namespace
}  // namespace perilune::profiler
