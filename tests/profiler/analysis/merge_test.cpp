#include "profiler/analysis/combining/merge.h"

#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

Profile merged(const Profile& first, const Profile& second) {
  ProfileMerger merger;
  EXPECT_TRUE(merger.add(first).ok());
  EXPECT_TRUE(merger.add(second).ok());
  return merger.result();
}

TEST(Merge, JoinsByNameAcrossScales) {
  const Profile sum = merged(profile_of("a;b 1\nc 2"), profile_of("c 0.5\na;b 3"));
  EXPECT_THAT(view_of(print_top_view, sum), ContainsRegex(" 4 .* b\n +2.5 .* c\n"));
}

TEST(Merge, AddsEveryFigureOfTwoRuns) {
  Profile later = full_profile();
  later.start_unix_ns += 5000;
  std::swap(later.allocation_types[0], later.allocation_types[1]);
  for (Function& function : later.functions) function.path = "";
  later.records[2].min_ns = 10;
  later.metrics.insert(later.metrics.begin(), {"accuracy", "", 1, 9, 9, 9, 9});

  const Profile sum = merged(later, full_profile());
  EXPECT_EQ(sum.functions.size(), later.functions.size());
  EXPECT_EQ(row_of(sum, "work").record,
            (CallRecord{id_of(sum, "work"), 8, 1000, 1700, 900, 1540, 10, 300, 4}));
  EXPECT_EQ(type_rows(sum)[0].self[Weight::AllocBytes], 864);
  EXPECT_EQ(total_weight(sum, Weight::LiveBytes), 528);
  EXPECT_EQ(sum.gc.pauses.count, 2U);
  EXPECT_EQ(sum.tasks[1], (Task{"pump", 4, 10, 600, 120}));
  EXPECT_EQ(sum.workers.size(), 2U);
  EXPECT_EQ(sum.events.front().timestamp_ns, 100);
  EXPECT_EQ(sum.events.back().timestamp_ns, 5600);
  EXPECT_EQ(sum.metrics[1], (Metric{"loss", "nats", 4, 0.25, 0.25, 0.5, 1.5}));
  EXPECT_EQ(sum.metrics[sum.frames.kept[0].metrics[0].column].name, "loss");
}

TEST(Merge, KnowsOnlyWhatEveryInputKnows) {
  Profile sampled = full_profile();
  sampled.mode = Mode::Sample;
  sampled.figures = Figures::of(Mode::Sample, true, false);
  EXPECT_EQ(merged(full_profile(), sampled).figures, sampled.figures);
}

TEST(Merge, DropsTheLiveHeapOfAWorkerThatHasEnded) {
  Profile increment = full_profile();
  const std::int64_t live = total_weight(increment, Weight::LiveBytes);
  ProfileMerger merger;
  for (const Nanoseconds until : {1000, 9000, 9500}) {
    increment.workers[0].process_id += 1;
    increment.stretch.until_ns = until;
    ASSERT_TRUE(merger.add(increment, Coverage::Increment).ok());
  }
  merger.drop_live_heap_of_silent_workers(2000);
  const Profile sum = merger.result();
  EXPECT_EQ(total_weight(sum, Weight::LiveBytes), 2 * live);
  EXPECT_EQ(sum.tree.totals(Weight::LiveBytes)[0], 2 * increment.tree.totals(Weight::LiveBytes)[0]);
  EXPECT_EQ(total_weight(sum, Weight::AllocBytes), 3 * total_weight(increment, Weight::AllocBytes));
}

TEST(Merge, RefusesDifferentUnits) {
  ProfileMerger merger;
  ASSERT_TRUE(merger.add(full_profile()).ok());
  EXPECT_THAT(merger.add(profile_of("a 1")).ToString(), HasSubstr("units differ"));
}

}  // namespace
}  // namespace perilune::profiler
