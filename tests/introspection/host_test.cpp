// <perilune/perilune.h> and PERILUNE_OPTIONS, with real time and real files.
#include <dirent.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <thread>

#include "include/perilune/perilune.h"
#include "vm/abi/lua_abi.h"

// A forked child cannot free what its parent's threads own, so LeakSanitizer is not to look there.
static bool is_forked_child = false;
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int __lsan_is_turned_off() {
  return is_forked_child ? 1 : 0;
}

namespace perilune {
namespace {

using testing::HasSubstr;
using testing::Not;

class Host : public testing::Test {
 protected:
  Host() { EXPECT_NE(mkdtemp(folder.data()), nullptr); }
  ~Host() override {
    unsetenv("PERILUNE_OPTIONS");
    for (const auto& [name, text] : files()) unlink((folder + "/" + name).c_str());
    rmdir(folder.c_str());
  }

  void profile_into(const std::string& name) {
    const std::string options = "--profile=trace --profile-weight=calls --profile-out=" + folder;
    setenv("PERILUNE_OPTIONS", (options + "/" + name).c_str(), 1);
  }
  static lua_State* open() {
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    return L;
  }
  static void call_function_named(lua_State* L, const std::string& name) {
    EXPECT_EQ(luaL_dostring(L, ("local function " + name + "() end " + name + "()").c_str()), 0);
  }
  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> found;
    DIR* listing = opendir(folder.c_str());
    while (const dirent* entry = readdir(listing)) {
      if (entry->d_type == DT_DIR) continue;
      std::ifstream file(folder + "/" + entry->d_name);
      std::getline(file, found[entry->d_name], '\0');
    }
    closedir(listing);
    return found;
  }
  template <typename Body>
  static pid_t run_in_child(Body body) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      is_forked_child = true;
      body();
      std::exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    return child;
  }

  std::string folder = testing::TempDir() + "perilune-XXXXXX";
};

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

// ThreadSanitizer supports no threads in the child of a process that has some.
#if !defined(__SANITIZE_THREAD__)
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
#endif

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
