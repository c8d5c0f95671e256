#include "profiler/system/fatal_signals.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <mutex>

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

}  // namespace
}  // namespace perilune::profiler
