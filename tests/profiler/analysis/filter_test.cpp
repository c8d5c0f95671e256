#include "profiler/analysis/narrowing/filter.h"

#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

Profile filtered(Profile profile, const StackFilter& filter) {
  apply_filter(filter, profile);
  return profile;
}

// Counted calls, with samples that saw almost none of them.
Profile counted_profile() {
  Profile profile = profile_of("main;load;parse 1\nmain;save;write 0\nmain;log 0");
  profile.mode = Mode::Count;
  profile.figures = Figures::of(Mode::Count, true, false);
  const auto call = [&](const char* caller, const char* callee, std::uint64_t calls) {
    const FunctionId id = id_of(profile, callee);
    profile.edges.push_back({id_of(profile, caller), id, calls});
    auto record = std::ranges::find(profile.records, id, &CallRecord::function);
    if (record == profile.records.end()) record = profile.records.insert(record, {id});
    record->calls += calls;
  };
  call("(root)", "main", 1);
  call("main", "load", 1);
  call("main", "save", 1);
  call("load", "parse", 10);
  call("parse", "parse", 5000);
  call("save", "write", 20);
  call("parse", "log", 30);
  call("write", "log", 70);
  return profile;
}

TEST(Filter, FocusKeepsWholeStacksAndIgnoreWins) {
  const Profile profile = profile_of("a 1\na;b 2\na;b;c 4\nd;b 8\nd;c 16");
  EXPECT_EQ(stacks_of(filtered(profile, {.focus = {"b"}})), "a;b 2\na;b;c 4\nd;b 8\n");
  EXPECT_EQ(stacks_of(filtered(profile, {.ignore = {"b"}})), "a 1\nd;c 16\n");
  EXPECT_EQ(stacks_of(filtered(profile, {.focus = {"a", "b"}, .ignore = {"c"}})),
            "a 1\na;b 2\nd;b 8\n");
  EXPECT_EQ(stacks_of(filtered(profile, {.focus = {"root"}})), "");
}

TEST(Filter, ReachesFunctionsLinesSitesAndEvents) {
  const Profile profile = filtered(full_profile(), {.ignore = {"string.rep"}});
  EXPECT_EQ(row_of(profile, "work").total[Weight::Time], 500);
  EXPECT_EQ(row_of(profile, "string.rep").self, Weights());
  EXPECT_EQ(total_weight(profile, Weight::AllocBytes), 64);
  EXPECT_LT(line_rows(profile, Weight::Time)[0].self[Weight::Time], 501);
  EXPECT_EQ(profile.events.size(), 4U);
  EXPECT_THAT(profile.gc.longest, IsEmpty());
}

TEST(Filter, SplitsCountedCallsByTheirCallersNotBySamples) {
  const Profile saving = filtered(counted_profile(), {.focus = {"save"}});
  EXPECT_EQ(row_of(saving, "log").record.calls, 70U);
  EXPECT_EQ(total_weight(saving, Weight::Calls), 91);
  EXPECT_EQ(saving.figures[Figure::Calls], Accuracy::Estimated);
  EXPECT_EQ(total_weight(filtered(counted_profile(), {.ignore = {"save"}}), Weight::Calls), 5042);
  EXPECT_EQ(filtered(counted_profile(), {.ignore = {"log"}}).figures[Figure::Calls],
            Accuracy::Exact);
}

TEST(Filter, AZoneKeepsTheCallsThatItsSamplesShow) {
  Profile profile = counted_profile();
  profile.functions.push_back({.kind = FunctionKind::Zone, .name = "output"});
  profile.tree.nodes = {{},
                        {id_of(profile, "main"), NodeId{0}},
                        {id_of(profile, "load"), NodeId{1}, {{5}}},
                        {id_of(profile, "output"), NodeId{1}},
                        {id_of(profile, "save"), NodeId{3}, {{5}}}};
  const Profile inside = filtered(profile, {.focus = {"output"}});
  EXPECT_EQ(total_weight(inside, Weight::Calls), 91);
  EXPECT_EQ(inside.figures[Figure::Calls], Accuracy::Estimated);
  EXPECT_EQ(total_weight(filtered(profile, {.ignore = {"output"}}), Weight::Calls), 5042);
}

TEST(Filter, FoldsDirectAndMutualRecursion) {
  const Profile profile = profile_of("a;a;a 1\na;b;a;c 2\na;b;c;b;d 4\na;b;a;b 8");
  EXPECT_EQ(stacks_of(filtered(profile, {.fold_recursion = true})), "a 1\na;b 8\na;b;d 4\na;c 2\n");
}

}  // namespace
}  // namespace perilune::profiler
