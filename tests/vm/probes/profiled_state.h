// A Lua state whose profiler has a clock that only the test moves.
#pragma once

#include <gtest/gtest.h>

#include "tests/profiler/engine/test_clock.h"
#include "vm/auxlib/new_state.h"
#include "vm/probes/vm_profiler.h"

namespace perilune::probes {

using namespace profiler;

inline constexpr Nanoseconds kMs = kMillisecond;

// Scripts have the module as `profiler`, and two more globals. `work(ms)` passes time in the
// function that calls it. `read(ms)` is a C function that blocks.
class ProfiledState : public testing::TestWithParam<Mode> {
 protected:
  ProfiledState() {
    luaL_openlibs(L);
    state.stack().hide(pass_time<true>);
    set_function("work", pass_time<true>);
    set_function("read", pass_time<false>);
    lua_pushstring(L, std::string(mode_name(GetParam())).c_str());
    lua_setglobal(L, "mode");
    run("profiler = require 'perilune.profiler'");
  }
  ~ProfiledState() override { lua_close(L); }

  void start(Config config = {}) {
    config.mode = GetParam();
    ASSERT_TRUE(state.session().start(config, Owner::Script).ok());
  }
  void run(const std::string& code) {
    const bool ran = luaL_loadbuffer(L, code.data(), code.size(), "=test") == LUA_OK &&
                     lua_pcall(L, 0, 0, 0) == LUA_OK;
    ASSERT_TRUE(ran) << lua_tostring(L, -1);
  }
  Profile snapshot() {
    Profile profile = state.profiler().snapshot();
    EXPECT_TRUE(time_adds_up(profile));
    return profile;
  }
  Profile profile_of(const std::string& code, const Config& config = {}) {
    start(config);
    run(code);
    return snapshot();
  }
  static bool counts() { return GetParam() >= Mode::Count; }
  // What a count should be: nothing, in a mode that has none.
  static std::uint64_t counted(std::uint64_t count) { return counts() ? count : 0; }

  TestClock clock;
  lua_State* const L = new_unprofiled_state();
  VmProfiler& state = VmProfiler::attach(*Thread::of(L).vm, "test", &clock);

 private:
  template <bool kBusy>
  static int pass_time(lua_State* L) {
    auto& self = *static_cast<ProfiledState*>(lua_touserdata(L, lua_upvalueindex(1)));
    const auto time = static_cast<Nanoseconds>(luaL_checknumber(L, 1) * kMs);
    self.clock.advance(self.state.profiler(), time, kBusy);
    return 0;
  }
  void set_function(const char* name, lua_CFunction function) {
    lua_pushlightuserdata(L, this);
    lua_pushcclosure(L, function, 1);
    lua_setglobal(L, name);
  }
};

inline std::string name_of_mode(const testing::TestParamInfo<Mode>& info) {
  return std::string(mode_name(info.param));
}

inline const auto kStackModes = testing::Values(Mode::Sample, Mode::Count, Mode::Trace);

}  // namespace perilune::probes
