#include "profiler/analysis/combining/diff.h"

#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

std::string diff_of(std::string_view before, std::string_view after,
                    std::string_view extension = ".folded") {
  Profile base = profile_of(before);
  Profile current = profile_of(after);
  EXPECT_TRUE(align_for_diff(base, current).ok());
  return render_output(current, extension, {.base = &base});
}

TEST(Diff, KeepsWhatIsNewAndWhatIsGone) {
  EXPECT_EQ(diff_of("a;b 1\na;c 2", "a;c 5\nd 3"), "a;b 1 0\na;c 2 5\nd 0 3\n");
  EXPECT_THAT(diff_of("a;b 1\na;c 2", "a;c 5\nd 3", ".txt"),
              ContainsRegex("\\+150.0%  c\n.*new  d\n.*-100.0%  b\n"));
}

TEST(Diff, AParentShowsTheChangeOfItsLeaves) {
  std::string before;
  std::string after;
  for (int i = 0; i < 1000; ++i) {
    before += "parent;leaf" + std::to_string(i) + " 10\n";
    after += "parent;leaf" + std::to_string(i) + " 7\n";
  }
  EXPECT_THAT(diff_of(before, after, ".txt"),
              ContainsRegex("10,000 +7,000 +-3,000 +-30.0%  parent\n"));
  EXPECT_THAT(diff_of(before, after, ".svg"), HasSubstr("<title>parent (10,000 → 7,000, -30.0%)"));
}

TEST(Diff, NamesakesKeepTheirOrderWhenLinesMove) {
  EXPECT_EQ(diff_of("run (a.lua:10) 1\nrun (a.lua:20) 2", "run (a.lua:20) 1\nrun (a.lua:30) 2"),
            "run (a.lua:20) 1 1\nrun (a.lua:30) 2 2\n");
}

TEST(Diff, ANewNamesakeIsPlacedByItsNeighbours) {
  EXPECT_EQ(diff_of("top (a.lua:10) 1\nrun (a.lua:20) 2",
                    "run (a.lua:20) 9\ntop (a.lua:40) 1\nrun (a.lua:50) 2"),
            "run (a.lua:20) 0 9\nrun (a.lua:50) 2 2\ntop (a.lua:40) 1 1\n");
}

TEST(Diff, FollowsMovedAndRenamedFiles) {
  EXPECT_EQ(diff_of("f (old/b.lua:1) 1\nf (old/a.lua:1) 2", "f (new/a.lua:3) 2\nf (lib/b.lua:1) 1"),
            "f (lib/b.lua:1) 1 1\nf (new/a.lua:3) 2 2\n");
  EXPECT_EQ(diff_of("f (slow.lua:1) 9", "f (fast.lua:4) 2"), "f (fast.lua:4) 9 2\n");
}

TEST(Diff, DoesNotMatchAcrossFilesThatBothSidesHave) {
  EXPECT_EQ(diff_of("f (a.lua:1) 1\ng (b.lua:1) 1", "h (a.lua:1) 1\nf (b.lua:1) 1"),
            "f (a.lua:1) 1 0\nf (b.lua:1) 0 1\ng (b.lua:1) 1 0\nh (a.lua:1) 0 1\n");
}

}  // namespace
}  // namespace perilune::profiler
