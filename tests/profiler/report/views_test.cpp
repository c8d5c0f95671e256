#include "profiler/analysis/source_text.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

TEST(Views, TopIsAligned) {
  EXPECT_EQ(view_of(print_top_view, full_profile(), {.top = 2}),
            "Functions by wall time (exact)\n"
            "    self  self%   total  total%  calls  allocated  function\n"
            "  500 ns  50.0%  850 ns   85.0%      4             work (app.lua:1)\n"
            "  250 ns  25.0%  350 ns   35.0%      8      800 B  string.rep [C]\n"
            "  … and 3 more\n");
}

TEST(Views, ALongTraceWithoutASampleSaysWhatItLacks) {
  const auto says_so =
      ::testing::Contains(::testing::Field(&Note::text, HasSubstr("no sample was taken")));
  Profile profile = full_profile();
  profile.samples = 0;
  EXPECT_THAT(notes_of(profile), Not(says_so));
  profile.cpu_time_ns = 50'000'000;
  EXPECT_THAT(notes_of(profile), says_so);
  profile.samples = 50;
  EXPECT_THAT(notes_of(profile), Not(says_so));
}

TEST(Views, ARecursiveTotalCountsEachInstantOnce) {
  const Profile profile = profile_of("main;f;g;f;f 6\nmain;f 2\nmain 2");
  EXPECT_THAT(view_of(print_top_view, profile), ContainsRegex("8 +80.0% +8 +80.0%  f\n"));
  EXPECT_THAT(view_of(print_callers_view, profile, {.top = 1}),
              ContainsRegex("8 +80.0% +← main\n +← f\n +← g\n"));
}

TEST(Views, TreeIsCutAndHasNoEmptyOrRepeatedBlock) {
  const Profile profile = profile_of(
      "main;big;inner 80\nmain;next 8\nmain;a;shared;leaf 3\nmain;b;shared;leaf 3\n"
      "main;c;lone 3\nmain;d;lone 3");
  EXPECT_EQ(view_of(print_tree_view, profile),
            "Call graph by count\n"
            "   share  total  self\n"
            "  100.0%    100        main\n"
            "   80.0%     80        ├ big\n"
            "   80.0%     80    80  │ └ inner\n"
            "    8.0%      8     8  └ next\n"
            "\n"
            "    6.0%      6        shared, from all its callers\n"
            "    6.0%      6     6  └ leaf\n"
            "  Calls under 5% are left out.\n");
  EXPECT_THAT(view_of(print_tree_view, profile, {.percent_limit = 3}), HasSubstr("lone"));
}

TEST(Views, SuffixesMergeTheLastSixFrames) {
  const std::string text =
      view_of(print_suffixes_view, profile_of("x;a;b;c;d;e;f 3\ny;z;a;b;c;d;e;f 4\nx;f 3"));
  EXPECT_THAT(text,
              ContainsRegex("70.0% +7 +2  … a\n( +→ [b-f]\n){5}\n +30.0% +3 +1 +x\n +→ f\n$"));
}

TEST(Views, HotPathsKeepTheLandmarksOfAStack) {
  std::string stacks;
  for (int i = 0; i < 100; ++i) {
    const std::string rare = "rare" + std::to_string(i);
    stacks += "start;" + rare + "a;my.first;" + rare + "b;my.last;entry;n1;n2;" + rare +
              "c;n3;n4;" + rare + "d 1\n";
  }
  EXPECT_THAT(view_of(print_hot_paths_view, profile_of(stacks), {.own = {"my."}}),
              ContainsRegex("100.0% +100 +100 +start\n +… my.first\n +… my.last\n +→ entry\n +… "
                            "n2\n +… n3\n +→ n4\n$"));
}

TEST(Views, OwnCodeIsScriptOutsideTheSystemFolders) {
  const Profile profile = profile_of(
      "run (/usr/share/lua/5.4/x.lua:1);mine (app.lua:1);call (/usr/share/lua/5.4/x.lua:5);deep "
      "[C] 1\nrest 99");
  EXPECT_THAT(view_of(print_hot_paths_view, profile),
              ContainsRegex("run [^\n]*\n +→ mine [^\n]*\n +→ call [^\n]*\n$"));
}

TEST(Views, LinesShowTheirText) {
  EXPECT_THAT(view_of(print_lines_view, full_profile()),
              HasSubstr("app.lua:2  return ('x'):rep(75)\n"));
  EXPECT_THAT(split_source_lines("a\r\nb\rc\n\nd"), ElementsAre("a", "b", "c", "", "d"));
}

TEST(Views, ShowTheRuntimesFigures) {
  const Profile profile = full_profile();
  EXPECT_THAT(view_of(print_memory_view, profile),
              ContainsRegex("800 B +92.6% +8 +100 B +200 B  string\n.*Lines by allocated bytes"));
  EXPECT_THAT(view_of(print_gc_view, profile),
              ContainsRegex("100 ns +0.000000 s +sweep +string.rep"));
  EXPECT_THAT(view_of(print_tasks_view, profile),
              ContainsRegex("300 ns +27.3% +120 ns +5 +2  pump"));
  EXPECT_THAT(view_of(print_events_view, profile),
              ContainsRegex("11 dropped.*function_exit +400 ns +work"));
}

TEST(Views, SayHowToGetAMissingFigure) {
  const Profile profile{.mode = Mode::Sample, .figures = Figures::of(Mode::Sample, true, false)};
  EXPECT_THAT(view_of(print_tasks_view, profile), HasSubstr("--profile=count"));
  EXPECT_THAT(view_of(print_memory_view, profile), ContainsRegex("estimated.*--profile-live-heap"));
  EXPECT_THAT(check_weight(profile, Weight::Calls, WeightUse::ByStack).ToString(),
              HasSubstr("--profile=trace"));
}

TEST(Views, NoNameActsOnTheTerminal) {
  Profile profile = full_profile();
  const std::string name("\x1b[2J\r\0\xff\xc2\x9b", 9);
  for (Function& function : profile.functions) function.name = function.source = name;
  profile.program = profile.tasks[1].name = profile.sources[0].text = profile.gc_phases[1] = name;
  for (const View& view : all_views()) {
    EXPECT_EQ(view_of(view.print, profile).find_first_of(std::string("\x1b\r\0\xff\x9b", 5)),
              std::string::npos)
        << view.name;
  }
  EXPECT_EQ(printable(name), "\\x1b[2J\\r\\x00\\xff\\u{9b}");
}

TEST(Units, HaveThreeDigits) {
  EXPECT_EQ(format_duration(999), "999 ns");
  EXPECT_EQ(format_duration(999'700), "1.00 ms");
  EXPECT_EQ(format_duration(-12'340'000'000), "-12.3 s");
  EXPECT_EQ(format_bytes(1536 * 1024), "1.50 MiB");
  EXPECT_EQ(format_duration(5625) + format_duration(-5875), "5.62 µs-5.88 µs");
  EXPECT_EQ(format_bytes(1152) + format_percent(1, 16), "1.12 KiB6.2%");
  EXPECT_EQ(format_count(-123'456), "-123,456");
  EXPECT_EQ(ellipsized("日本語のなまえ", 6), "日本…");
}

TEST(Views, TheLiveHeapIsInTheSummaryAndLeadsTheMemoryView) {
  const std::string leak = "Lines by live bytes[^\n]*\n[^\n]*\n +200 B [^\n]*app.lua:2";
  EXPECT_THAT(view_of(print_summary_view, full_profile()), ContainsRegex(leak));
  EXPECT_THAT(view_of(print_memory_view, full_profile()), ContainsRegex("^" + leak));
}

TEST(Views, TheTextReportHasMetricsOnceInEveryMode) {
  Profile profile = full_profile();
  EXPECT_THAT(render_output(profile, ".txt"), ContainsRegex("Slowest frames.*loss"));
  profile.mode = Mode::Metrics;
  profile.figures = Figures::of(Mode::Metrics, true, false);
  EXPECT_THAT(view_of(print_summary_view, profile), HasSubstr("loss"));
  const std::string text = render_output(profile, ".txt");
  EXPECT_THAT(text, HasSubstr("nats"));
  EXPECT_EQ(text.find("nats"), text.rfind("nats"));
}

}  // namespace
}  // namespace perilune::profiler
