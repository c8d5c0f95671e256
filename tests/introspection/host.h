// A host of the library, with real time and a folder of real files.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "include/perilune/perilune.h"
#include "vm/abi/lua_abi.h"

// A forked child cannot free what its parent's threads own, so LeakSanitizer is not to look there.
inline bool is_forked_child = false;
// NOLINTBEGIN(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) inline __attribute__((used)) int
__lsan_is_turned_off() {
  return is_forked_child ? 1 : 0;
}
// NOLINTEND(readability-identifier-naming)

namespace perilune {

class Host : public testing::Test {
 protected:
  Host() { EXPECT_NE(mkdtemp(folder.data()), nullptr); }
  ~Host() override {
    unsetenv("PERILUNE_OPTIONS");
    std::filesystem::remove_all(folder);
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
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      std::ifstream file(entry.path());
      std::getline(file, found[entry.path().filename()], '\0');
    }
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

}  // namespace perilune
