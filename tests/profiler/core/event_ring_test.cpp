#include "profiler/core/event_ring.h"

#include <gtest/gtest.h>

#include <thread>

namespace perilune::profiler {
namespace {

TEST(EventRing, KeepsTheNewestOfTenMillion) {
  EventRing ring;
  ring.reset(1000);
  for (std::int64_t i = 0; i < 10'000'000; ++i) ring.push({.timestamp_ns = i});
  const EventRing::Contents contents = ring.read();
  ASSERT_EQ(contents.events.size(), 1000);
  EXPECT_EQ(contents.dropped, 9'999'000);
  EXPECT_EQ(contents.events.front().timestamp_ns, 9'999'000);
  EXPECT_EQ(contents.events.back().timestamp_ns, 9'999'999);
  EXPECT_EQ(ring.capacity(), 1000);
}

TEST(EventRing, KeepsEveryField) {
  const Event event{.timestamp_ns = 1,
                    .value = -2,
                    .function = FunctionId{UINT32_MAX},
                    .stack = NodeId{4},
                    .task = TaskId{5},
                    .kind = EventKind::FrameMark,
                    .detail = 255};
  EventRing ring;
  ring.reset(1);
  ring.push(event);
  EXPECT_EQ(ring.read().events, std::vector{event});
}

TEST(EventRing, ReadsFromANumber) {
  EventRing ring;
  ring.reset(4);
  for (std::int64_t i = 0; i < 10; ++i) ring.push({.timestamp_ns = i});
  EXPECT_EQ(ring.read(8).events.size(), 2);
  EXPECT_EQ(ring.read(8).dropped, 0);
  EXPECT_EQ(ring.read(5).dropped, 1);
  EXPECT_TRUE(ring.read(99).events.empty());
}

TEST(EventRing, OfNoCapacityKeepsNone) {
  EventRing ring;
  ring.push({});
  EXPECT_TRUE(ring.read().events.empty());
}

TEST(EventRing, GivesAnotherThreadOnlyWholeEvents) {
  EventRing ring;
  ring.reset(64);
  constexpr std::int64_t kEvents = 300'000;
  std::thread writer([&] {
    for (std::int64_t i = 0; i < kEvents; ++i) ring.push({.timestamp_ns = i, .value = i});
  });
  bool intact = true;
  while (ring.pushed() < kEvents) {
    const EventRing::Contents contents = ring.read();
    auto expected = static_cast<std::int64_t>(contents.dropped);
    for (const Event& event : contents.events) {
      intact &= event.timestamp_ns == expected && event.value == expected;
      ++expected;
    }
  }
  writer.join();
  EXPECT_TRUE(intact);
}

}  // namespace
}  // namespace perilune::profiler
