// The edges of rules. tests/agent/scripts/findings.lua plants each fault in a running program.
#include "profiler/report/findings.h"

#include "profiler/report/key_figures.h"
#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

// One second in one function.
Profile sampled_second() {
  Profile profile = profile_of("main (app.lua:1) 1000000000");
  profile.mode = Mode::Sample;
  profile.figures = Figures::of(Mode::Sample, true, false);
  profile.count_scale = 0;
  profile.wall_time_ns = 1'000'000'000;
  return profile;
}

std::vector<std::uint32_t> lines_found(const Profile& profile, std::string_view kind) {
  std::vector<std::uint32_t> lines;
  for (const Finding& finding : findings_of(profile)) {
    if (finding.kind == kind) lines.push_back(finding.where.line);
  }
  return lines;
}

TEST(Findings, BeingPutAsideIsNoWait) {
  Profile profile = sampled_second();
  profile.lines = {{{id_of(profile, "main"), 7}, 900'000'000}};
  EXPECT_THAT(lines_found(profile, "mostly_waiting"), ElementsAre(7));
  EXPECT_EQ(key_figures(profile)[1].detail, "0.0% of wall time");
  profile.put_aside_ns = 600'000'000;
  EXPECT_THAT(lines_found(profile, "mostly_waiting"), IsEmpty());
  EXPECT_EQ(key_figures(profile)[1].detail, "0.0% of wall time; for 60.0% no processor was free");
}

TEST(Findings, BeingPutAsideMakesNoPauseLong) {
  Profile profile = sampled_second();
  const FunctionId main = id_of(profile, "main");
  const auto collector = static_cast<NodeId>(profile.tree.nodes.size());
  profile.tree.nodes.push_back({FunctionId::GarbageCollector, NodeId{1}});
  profile.lines = {{{main, 7}, 900'000'000, 900'000'000}};
  profile.gc.longest = {
      {.duration_ns = 90'000'000, .stack = collector, .off_processor_ns = 80'000'000}};
  EXPECT_THAT(findings_of(profile), IsEmpty());
  profile.gc.longest.push_back({.duration_ns = 60'000'000, .stack = collector});
  const std::vector<Finding> findings = findings_of(profile);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].message, HasSubstr("line 7 stood still for 60.0 ms"));
}

TEST(Findings, AStrayPickIsNoGrowingTable) {
  Profile profile = sampled_second();
  const FunctionId main = id_of(profile, "main");
  profile.allocation_types = {"other"};
  profile.workers = {{.heap_floors = {kMiB, 9 * kMiB, 17 * kMiB, 25 * kMiB, 33 * kMiB}}};
  profile.sites = {{.function = main, .where = {main, 3}, .count = 500'000, .bytes = 32 * kMiB},
                   {.function = main, .where = {main, 5}, .count = 2, .bytes = 16'000}};
  EXPECT_THAT(lines_found(profile, "heap_growth"), ElementsAre(3));
  profile.sites.back().bytes = 4 * kMiB;
  EXPECT_THAT(lines_found(profile, "heap_growth"), ElementsAre(5));
}

}  // namespace
}  // namespace perilune::profiler
