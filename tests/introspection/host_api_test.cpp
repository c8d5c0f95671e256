// <perilune/perilune.h> and PERILUNE_OPTIONS.
#include <thread>

#include "tests/introspection/host.h"

namespace perilune {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Host, DrivesTheProfiler) {
  lua_State* L = open();
  EXPECT_STREQ(perilune_report(L, ".folded", nullptr), "");
  EXPECT_THAT(perilune_start(L, "--profile-hz=0"), HasSubstr("hz"));
  EXPECT_THAT(perilune_start(L, "--profile-out=/missing/a.txt"), HasSubstr("/missing/a.txt"));
  ASSERT_EQ(perilune_start(L, nullptr), nullptr);
  EXPECT_THAT(perilune_start(L, nullptr), HasSubstr("already running"));
  call_function_named(L, "dropped");
  perilune_reset(L);
  perilune_pause(L);
  call_function_named(L, "unseen");
  perilune_resume(L);
  EXPECT_EQ(luaL_dostring(L, "require('perilune.profiler').stop()"), 0);
  EXPECT_TRUE(perilune_running(L));
  call_function_named(L, "counted");
  EXPECT_EQ(perilune_stop(L), nullptr);
  EXPECT_FALSE(perilune_running(L));

  std::size_t size = 0;
  const std::string report = perilune_report(L, ".json", &size);
  EXPECT_EQ(report.size(), size);
  EXPECT_THAT(report, HasSubstr("\"counted\""));
  EXPECT_THAT(report, Not(testing::ContainsRegex("\"(dropped|unseen)\"")));
  EXPECT_EQ(perilune_report(L, ".doc", nullptr), nullptr);
  EXPECT_EQ(perilune_dump(L, (folder + "/a.json").c_str()), nullptr);
  EXPECT_EQ(files()["a.json"], report);
  EXPECT_EQ(lua_gettop(L), 0);
  lua_close(L);
}

TEST_F(Host, GivesEachStateAFileOfItsOwn) {
  profile_into("run.folded");
  for (const char* name : {"first", "second"}) {
    lua_State* L = open();
    call_function_named(L, name);
    lua_close(L);
  }
  auto written = files();
  ASSERT_EQ(written.size(), 2);
  EXPECT_THAT(written["run.folded"], HasSubstr("first"));
  EXPECT_THAT(written.begin()->first, HasSubstr("run." + std::to_string(getpid()) + "-"));
  EXPECT_THAT(written.begin()->second, HasSubstr("second"));
}

TEST_F(Host, ThatNeverClosesItsStatesGetsTheirProfilesAtExit) {
  const pid_t child = run_in_child([&] {
    profile_into("%p.folded");
    static lua_State* states[2];
    call_function_named(states[0] = open(), "here");
    std::thread([] { call_function_named(states[1] = open(), "elsewhere"); }).join();
  });
  auto written = files();
  ASSERT_EQ(written.size(), 2);
  EXPECT_THAT(written[std::to_string(child) + ".folded"], HasSubstr("here"));
  EXPECT_THAT(written.begin()->second, HasSubstr("elsewhere"));
}

TEST_F(Host, ThatForksGivesAFreshProfileToAChildThatRunsLua) {
  profile_into("run.folded");
  lua_State* L = open();
  call_function_named(L, "before");
  run_in_child([&] { lua_close(L); });
  EXPECT_TRUE(files().empty());
  run_in_child([&] {
    call_function_named(L, "in_child");
    // Its ticker is a new one.
    if (luaL_dostring(L, "while require('perilune.profiler').report().samples == 0 do end"))
      abort();
    lua_close(L);
  });
  lua_close(L);
  auto written = files();
  ASSERT_EQ(written.size(), 2);
  EXPECT_THAT(written["run.folded"], AllOf(HasSubstr("before"), Not(HasSubstr("in_child"))));
  EXPECT_THAT(written.begin()->second, AllOf(HasSubstr("in_child"), Not(HasSubstr("before"))));
}

TEST_F(Host, WithBadOptionsIsToldAndRunsUnprofiled) {
  setenv("PERILUNE_OPTIONS", "--profile=quick", 1);
  testing::internal::CaptureStderr();
  lua_State* L = open();
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("PERILUNE_OPTIONS"));
  EXPECT_FALSE(perilune_running(L));
  lua_close(L);
}

}  // namespace
}  // namespace perilune
