#include "profiler/system/ticker.h"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <list>
#include <set>
#include <thread>

namespace perilune::profiler {
namespace {

struct Listener final : TickListener {
  bool on_tick() override {
    thread = std::this_thread::get_id();
    const bool wants_more = stays;
    std::this_thread::sleep_for(delay);
    ++heard;
    return wants_more;
  }
  void await(int count) const {
    while (heard < count) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  std::chrono::milliseconds delay{};
  std::atomic<bool> stays = true;
  std::atomic<int> heard = 0;
  std::atomic<std::thread::id> thread;
  Ticks ticks{*this};
};

TEST(Ticker, ServesEveryRateFromOneThread) {
  std::list<Listener> listeners(50);
  std::uint64_t hz = 500;
  for (Listener& listener : listeners) ASSERT_TRUE(listener.ticks.start(hz += 7));
  std::set<std::thread::id> threads;
  for (Listener& listener : listeners) {
    listener.await(3);
    threads.insert(listener.thread);
  }
  EXPECT_EQ(threads.size(), 1U);
}

TEST(Ticker, TellsOneThatSteppedOutHowManyTicksItMissed) {
  Listener idle, busy;
  idle.stays = false;
  ASSERT_TRUE(busy.ticks.start(2000));
  ASSERT_TRUE(idle.ticks.start(2000));
  idle.await(1);
  busy.await(busy.heard + 21);
  EXPECT_EQ(idle.heard, 1);
  idle.stays = true;
  EXPECT_GE(idle.ticks.step_in().ticks, 20U);
  EXPECT_EQ(idle.ticks.step_in().ticks, 0U);
  idle.await(5);
}

TEST(Ticker, GoesOnAfterAVeryLateTick) {
  Listener idle, slow;
  idle.stays = false;
  slow.delay = std::chrono::milliseconds(30);
  ASSERT_TRUE(idle.ticks.start(1000));
  ASSERT_TRUE(slow.ticks.start(1000));
  slow.await(4);
  EXPECT_EQ(idle.heard, 1);
}

TEST(Ticker, WakesForOneThatReturnsAfterAllHaveLeft) {
  Listener only;
  only.stays = false;
  ASSERT_TRUE(only.ticks.start(1000));
  // A ticker that gets no processor for a whole round makes no tick to miss.
  for (int round = 1, rounds_with_misses = 0; rounds_with_misses < 3; ++round) {
    ASSERT_LE(round, 20);
    only.await(round);
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    EXPECT_EQ(only.heard, round);
    if (only.ticks.step_in().ticks > 0) ++rounds_with_misses;
  }
}

}  // namespace
}  // namespace perilune::profiler
