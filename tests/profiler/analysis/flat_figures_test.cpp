#include "profiler/analysis/flat_figures.h"

#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

TEST(FlatFigures, WhatIsAllocatedInAZoneCountsOnceForItAndItsFunction) {
  Profile profile = full_profile();
  profile.tree.nodes[2].self[Weight::AllocBytes] += 1000;
  profile.sites[0].bytes += 1000;
  // Elsewhere, so that the whole is no bound on these totals.
  profile.sites.push_back({.function = FunctionId::Compiler, .count = 1, .bytes = 9000});
  EXPECT_EQ(row_of(profile, "<main>").self[Weight::AllocBytes], 1064);
  EXPECT_EQ(row_of(profile, "<main>").total[Weight::AllocBytes], 1864);
  EXPECT_EQ(row_of(profile, "physics").total[Weight::AllocBytes], 1800);
}

TEST(FlatFigures, NoEstimatedTotalExceedsTheWhole) {
  Profile profile = full_profile();
  profile.tree.nodes[4].self[Weight::AllocBytes] += 500;
  EXPECT_EQ(row_of(profile, "<main>").total[Weight::AllocBytes], 864);
  EXPECT_THAT(view_of(print_callers_view, profile, {.weight = Weight::AllocBytes}),
              ContainsRegex("800 B [^\n]*← work"));
}

}  // namespace
}  // namespace perilune::profiler
