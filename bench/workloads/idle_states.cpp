// Usage: bench_idle_states COUNT
//
// Opens so many states, runs a little Lua in each, and sleeps. Prints the process's threads, its
// share of a core while asleep, and the KiB that each state keeps resident. PERILUNE_OPTIONS says
// how they are profiled.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "profiler/system/clocks.h"
#include "vm/abi/lua_abi.h"

namespace {

constexpr unsigned kSecondsAsleep = 3;

double resident_kib() {
  double size = 0, pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * getpagesize() / 1024;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace perilune::profiler;
  const int count = argc == 2 ? std::atoi(argv[1]) : 0;
  if (count <= 0) return EXIT_FAILURE;
  const double resident_before = resident_kib();
  for (int number = 0; number < count; ++number) {
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    if (luaL_dostring(L, "words = {} for i = 1, 100 do words[i] = ('%d'):format(i) end")) {
      return EXIT_FAILURE;
    }
  }
  sleep(2);
  const Nanoseconds cpu_before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  sleep(kSecondsAsleep);
  const auto cpu = static_cast<double>(read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_before);
  std::printf("%td %f %f\n",
              std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")),
              cpu / kSecond / kSecondsAsleep, (resident_kib() - resident_before) / count);
  std::fflush(stdout);
  _exit(EXIT_SUCCESS);
}
