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

// By their suite's name these run first, so they fork while the process has one thread.
TEST(FatalSignalsDeathTest, TheWorkIsDoneThoughTheSignalLandsWithinALockThatItNeeds) {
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

TEST(FatalSignalsDeathTest, TheProcessDiesThoughThatLockIsNeverReleased) {
  const auto program = [] {
    catch_fatal_signals(work_under_foreign_lock);
    const std::lock_guard lock(foreign_lock);
    raise(SIGHUP);
    stop_if_dying();
  };
  EXPECT_EXIT(program(), testing::KilledBySignal(SIGHUP), "^$");
}

TEST(FatalSignalsDeathTest, OneThatFollowsAtOnceDoesNotCutTheWorkShort) {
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

TEST(FatalSignalsDeathTest, ALaterOneDoes) {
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
