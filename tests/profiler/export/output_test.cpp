#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "profiler/analysis/source_text.h"
#include "profiler/export/formats.h"
#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

class OutputFolder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override {
    for (const std::string& made : paths_) std::remove(made.c_str());
    EXPECT_EQ(rmdir(folder_.c_str()), 0) << "a temporary file was left behind";
  }
  std::string path(const std::string& name) { return paths_.emplace_back(folder_ + "/" + name); }

 private:
  std::string folder_ = testing::TempDir() + "perilune-output-XXXXXX";
  std::vector<std::string> paths_;
};

TEST_F(OutputFolder, CheckingNamesTheFaultAndCreatesNothing) {
  EXPECT_TRUE(check_output(path("a.html")).ok());
  EXPECT_NE(access(path("a.html").c_str(), F_OK), 0);
  EXPECT_THAT(check_output(path("a.png")).ToString(), ContainsRegex("a.png.*extension.*\\.folded"));
  EXPECT_THAT(check_output(path("none/a.txt")).ToString(), HasSubstr("No such file"));
  ASSERT_EQ(mkdir(path("folder.txt").c_str(), 0700), 0);
  EXPECT_THAT(check_output(path("folder.txt")).ToString(), HasSubstr("Is a directory"));
  EXPECT_EQ(output_extension("a.b.trace.json"), ".trace.json");
}

TEST_F(OutputFolder, ReplacesThroughALinkAndKeepsTheOldFileOnFailure) {
  ASSERT_TRUE(write_output(profile_of("old 1"), path("a.folded")).ok());
  ASSERT_EQ(symlink("a.folded", path("link.folded").c_str()), 0);
  ASSERT_TRUE(write_output(profile_of("new 1"), path("link.folded")).ok());
  EXPECT_FALSE(write_output(profile_of("bad 1"), path("a.folded"), {.weight = Weight::Calls}).ok());
  EXPECT_EQ(file_bytes(path("a.folded")), "new 1\n");
}

TEST_F(OutputFolder, ACaptureKeepsTheSourceButAnEditedFileIsNotQuoted) {
  ASSERT_TRUE(write_output(profile_of("text 1"), path("source.folded")).ok());
  Profile profile = full_profile();
  for (Function& function : profile.functions)
    function.path = function.path.empty() ? "" : path("source.folded");
  const Function work = profile.function(id_of(profile, "work"));
  EXPECT_EQ(source_text(profile, work), "");
  profile.start_unix_ns = (time(nullptr) + 5) * 1'000'000'000;
  const Profile saved = profile_of(render_output(profile, ".plcap"));
  std::remove(work.path.c_str());
  EXPECT_EQ(source_text(saved, work), "text 1\n");
}

TEST(Folded, ReplacesWhatReadersTakeForSyntax) {
  Profile profile = profile_of("a;b;c 30");
  profile.functions[7].name = "# x;y\n";
  profile.functions[8].name = "";
  profile.functions[9].name = "line 12";
  EXPECT_EQ(stacks_of(profile), "_# x:y\\n;(unnamed);line_12 30\n");
}

TEST(MaxStacks, KeepsTheHeaviestAndGivesTheRestToOther) {
  const Profile profile = profile_of("a;b 50\na;c;d 20\na;e 2\na;f 1\ng 3");
  EXPECT_EQ(folded_stacks(profile, Weight::Time, 6), "a;(other) 3\na;b 50\na;c;d 20\ng 3\n");
  EXPECT_EQ(folded_stacks(profile, Weight::Time, 1), "(other) 76\n");
  EXPECT_EQ(folded_stacks(profile, Weight::Time, 7), stacks_of(profile));
}

TEST(MaxStacks, BoundsAParsersManyCallPathsAndKeepsTheTotal) {
  Profile profile = profile_of("expression;term;factor 1");
  for (std::uint32_t i = 0; i < 300'000; ++i) {
    profile.tree.nodes.push_back({FunctionId{7 + (i % 3)}, NodeId{3 + (i / 3)}, {{1 + (i % 7)}}});
  }
  const Profile exported = profile_of(folded_stacks(profile, Weight::Time, 2000));
  EXPECT_THAT(exported.tree.nodes.size() - 1,
              testing::AllOf(testing::Le(2000U), testing::Ge(1999U)));
  EXPECT_EQ(total_weight(exported, Weight::Time), total_weight(profile, Weight::Time));
}

TEST(Formats, TakeAVeryDeepStackAndAnEmptyProfile) {
  std::string deep;
  for (int i = 0; i < 20'000; ++i) deep += i % 2 == 0 ? "ping;" : "pong;";
  const Profile profile = profile_of(deep + " 1");
  for (const OutputFormat& format : output_formats()) {
    if (format.obstacle != nullptr && format.obstacle(profile) != nullptr) continue;
    EXPECT_THAT(render_output(profile, format.extension, {.max_stacks = 0}), Not(IsEmpty()));
    EXPECT_EQ(render_output(Profile(), format.extension).empty(), format.extension == ".folded");
  }
}

TEST(Output, FormatsThatHoldNoEventsNeedNone) {
  Profile lighter = full_profile();
  lighter.omitted_events = std::exchange(lighter.events, {}).size();
  for (const OutputFormat& format : output_formats()) {
    const bool is_same =
        render_output(lighter, format.extension) == render_output(full_profile(), format.extension);
    EXPECT_NE(is_same, output_holds_events(format.extension)) << format.extension;
  }
}

}  // namespace
}  // namespace perilune::profiler
