#include "profiler/system/fatal_signals.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

#include "profiler/system/locks.h"

namespace perilune::profiler {
namespace {

// As one of the C library's is, it is unknown to the profiler.
std::mutex foreign_lock;

void work_under_foreign_lock() {
  const std::lock_guard lock(foreign_lock);
  std::fputs("written", stderr);
}

class FatalSignals : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(FatalSignals, TheWorkIsDoneThoughTheSignalLandsWithinALockThatItNeeds) {
  const auto program = [] {
    catch_fatal_signals(work_under_foreign_lock);
    {
      const std::lock_guard lock(foreign_lock);
      raise(SIGTERM);
    }
    stop_if_dying();
  };
  EXPECT_EXIT(program(), testing::KilledBySignal(SIGTERM), "written$");
}

TEST_F(FatalSignals, TheProcessDiesThoughThatLockIsNeverReleased) {
  const auto program = [] {
    catch_fatal_signals(work_under_foreign_lock);
    const std::lock_guard lock(foreign_lock);
    raise(SIGHUP);
    stop_if_dying();
  };
  EXPECT_EXIT(program(), testing::KilledBySignal(SIGHUP), "^$");
}

TEST_F(FatalSignals, OneThatFollowsAtOnceDoesNotCutTheWorkShort) {
  const auto program = [] {
    catch_fatal_signals([] { std::fputs("written", stderr); });
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGHUP);
    sigaddset(&both, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &both, nullptr);
    raise(SIGHUP);
    raise(SIGTERM);
    const Uninterrupted hears_both;
    pthread_sigmask(SIG_UNBLOCK, &both, nullptr);
  };
  const auto is_killed = [](int status) { return WIFSIGNALED(status); };
  EXPECT_EXIT(program(), is_killed, "written$");
}

TEST_F(FatalSignals, ALaterOneDoes) {
  const auto program = [] {
    catch_fatal_signals([] {
      std::this_thread::sleep_for(std::chrono::nanoseconds(2 * kTimeForEchoes));
      std::fputs("begun", stderr);
      kill(getpid(), SIGHUP);
      std::this_thread::sleep_for(std::chrono::seconds(3));
      std::fputs(" and finished", stderr);
    });
    raise(SIGTERM);
    stop_if_dying();
  };
  EXPECT_EXIT(program(), testing::KilledBySignal(SIGTERM), "begun$");
}

}  // namespace
}  // namespace perilune::profiler
