// What the machine itself charges for the things that a profiler can't do without.
#include <chrono>
#include <thread>

#include "profiler/core/processor.h"
#include "profiler/system/clocks.h"
#include "vm/abi/lua_abi.h"

namespace {

using perilune::profiler::read_clock;

// Reads the clock that `trace` does, so many times.
int read_clocks(lua_State* L) {
  const bool counts_cycles = perilune::profiler::has_steady_cycle_counter();
  for (lua_Integer left = luaL_checkinteger(L, 1); left > 0; --left) {
    [[maybe_unused]] const volatile auto reading =
        counts_cycles ? perilune::profiler::read_cycle_counter()
                      : static_cast<std::uint64_t>(read_clock(CLOCK_MONOTONIC));
  }
  return 0;
}

// Starts a thread that wakes so many times a second, and does nothing else.
int start_empty_ticker(lua_State* L) {
  const std::chrono::nanoseconds period(perilune::profiler::kSecond / luaL_checkinteger(L, 1));
  std::thread([period] {
    for (auto next = std::chrono::steady_clock::now();;) {
      std::this_thread::sleep_until(next += period);
    }
  }).detach();
  return 0;
}

// The CPU seconds of the calling thread.
int thread_seconds(lua_State* L) {
  lua_pushnumber(L, static_cast<double>(read_clock(CLOCK_THREAD_CPUTIME_ID)) / 1e9);
  return 1;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int luaopen_bench_machine(lua_State* L) {
  const luaL_Reg functions[] = {{"read_clocks", read_clocks},
                                {"start_empty_ticker", start_empty_ticker},
                                {"thread_seconds", thread_seconds},
                                {nullptr, nullptr}};
  lua_newtable(L);
  luaL_setfuncs(L, functions, 0);
  return 1;
}
