// What a profile must not do to a host that has many states, threads or children.
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "tests/introspection/host.h"

namespace perilune {
namespace {

std::ptrdiff_t count_threads() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
}

template <typename Predicate>
void await(Predicate is_met) {
  while (!is_met()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

TEST_F(Host, WithManyStatesHasFewThreads) {
  std::vector<lua_State*> states;
  for (int number = 0; number < 100; ++number) {
    const std::string flags = "--profile-hz=" + std::to_string(900 + (number % 3)) +
                              " --profile-record=" + folder + "/" + std::to_string(number % 10);
    ASSERT_EQ(perilune_start(states.emplace_back(open()), flags.c_str()), nullptr);
    call_function_named(states.back(), "work");
  }
  // This one, the ticker, two for files, and a sanitizer's.
  await([] { return count_threads() <= 5; });
  for (lua_State* L : states) {
    EXPECT_THAT(perilune_report(L, ".json", nullptr), testing::HasSubstr("\"work\""));
    lua_close(L);
  }
}

TEST_F(Host, IsChargedForASleepInWhichNoTicksAreMade) {
  lua_State* L = open();
  lua_register(L, "nap", [](lua_State*) { return usleep(200'000); });
  ASSERT_EQ(perilune_start(L, "--profile=sample"), nullptr);
  EXPECT_EQ(luaL_dostring(L, R"(
    nap()
    local report = require("perilune.profiler").report()
    local top = report.functions[1]
    assert(top.name == "nap" and top.self_ns >= 198e6 and report.samples >= 50))"),
            0)
      << lua_tostring(L, -1);
  lua_close(L);
}

// Sanitizers reserve far more address space than the limit.
#ifndef PERILUNE_SANITIZED
TEST_F(Host, UnderAnAddressLimitRunsAThousandStates) {
  run_in_child([] {
    const rlimit limit{4'000'000'000, 4'000'000'000};
    setrlimit(RLIMIT_AS, &limit);
    for (int number = 0; number < 1000; ++number) {
      lua_State* L = open();
      if (perilune_start(L, number % 2 == 0 ? "--profile" : "--profile=trace") != nullptr ||
          luaL_dostring(L, "for i = 1, 2000 do tostring(i) end")) {
        abort();
      }
    }
  });
}
#endif

TEST_F(Host, OpensClosesAndForksWhileAnotherStatesOutputIsStuck) {
  const std::string pipe = folder + "/stuck.folded";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::thread stuck([&] {
    lua_State* L = open();
    const std::string flags = "--profile-out=" + pipe + " --profile-out=" + folder + "/first.txt";
    EXPECT_EQ(perilune_start(L, flags.c_str()), nullptr);
    lua_close(L);
  });
  await([&] { return std::filesystem::exists(folder + "/first.txt"); });

  profile_into("other.folded");
  lua_State* L = open();
  call_function_named(L, "unhindered");
  lua_close(L);
  EXPECT_THAT(files()["other.folded"], testing::HasSubstr("unhindered"));
  run_in_child([] {});

  std::string text;
  std::getline(std::ifstream(pipe), text, '\0');
  stuck.join();
}

TEST_F(Host, ForksWhileOtherThreadsRecord) {
  const std::string flags = "--profile-hz=10000 --profile-record=" + folder + "/recording";
  std::atomic<bool> is_over = false;
  std::thread worker([&] {
    while (!is_over) {
      lua_State* L = open();
      EXPECT_EQ(perilune_start(L, flags.c_str()), nullptr);
      call_function_named(L, "work");
      perilune_frame_mark(L);
      lua_close(L);
    }
  });
  lua_State* L = open();
  ASSERT_EQ(perilune_start(L, flags.c_str()), nullptr);
  for (int child = 0; child < 20; ++child) {
    run_in_child([&] {
      perilune_frame_mark(L);
      _exit(perilune_flush(L) == nullptr ? 0 : 1);
    });
  }
  is_over = true;
  worker.join();
  lua_close(L);
}

}  // namespace
}  // namespace perilune
