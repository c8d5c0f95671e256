#include "profiler/engine/store/event_ring.h"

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
  const std::vector<Event> events{
      {.timestamp_ns = 1,
       .value = -2,
       .function = FunctionId{kMaxFunctions - 1},
       .stack = NodeId{(1 << 30) - 1},
       .kind = EventKind::FrameMark,
       .detail = 255},
      {.timestamp_ns = 2, .value = 3, .task = TaskId{(1 << 30) - 1}, .kind = EventKind::TaskSwitch},
      {.timestamp_ns = 9, .value = 4, .stack = NodeId{5}, .kind = EventKind::FunctionExit}};
  EventRing ring;
  ring.reset(events.size());
  for (const Event& event : events) ring.push(event);
  EXPECT_EQ(ring.read().events, events);
}

// Pushes a call in the short forms where the ring allows, and gives its events.
std::vector<Event> push_call(EventRing& ring, Nanoseconds start, bool captures) {
  const auto function = static_cast<FunctionId>(start % 1000);
  const auto stack = static_cast<NodeId>(start);
  const auto call = EventRing::subject(EventKind::FunctionEnter, function, stack);
  std::vector<Event> events{{.timestamp_ns = start, .function = function, .stack = stack}};
  if (captures) events.emplace_back(Event(events[0])).kind = EventKind::ClosureApplied;
  if (ring.has_straight_run()) {
    ring.push_enter(start, call, captures);
  } else {
    for (const Event& event : events) ring.push(event);
  }
  events.push_back({start + 7, 7, function, stack, {}, {}, EventKind::FunctionExit});
  ring.has_straight_run() ? ring.push_exit(start + 7, call, start) : ring.push(events.back());
  return events;
}

TEST(EventRing, ReadsShortFormsAsWholeEventsWhereverItWraps) {
  for (const std::size_t capacity : {0, 1, 2, 509, 510, 511, 1022}) {
    EventRing ring;
    ring.reset(capacity);
    std::vector<Event> all;
    for (Nanoseconds call = 0; call < 1200; ++call) {
      for (const Event& event : push_call(ring, 10 * call, call % 5 != 0)) all.push_back(event);
      const EventRing::Contents contents = ring.read();
      ASSERT_EQ(contents.events.size(), std::min(capacity, all.size()));
      ASSERT_EQ(contents.dropped + contents.events.size(), all.size());
      ASSERT_TRUE(std::equal(contents.events.rbegin(), contents.events.rend(), all.rbegin()));
    }
  }
}

TEST(EventRing, OfNoCapacityStillAllowsTheShortForms) {
  EventRing ring;
  ring.reset(0);
  int straight_runs = 0;
  for (int i = 0; i < 10'000; ++i, ring.push({})) straight_runs += ring.has_straight_run() ? 1 : 0;
  EXPECT_GT(straight_runs, 9900);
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
  ring.reset(1024);
  constexpr std::int64_t kCalls = 100'000;
  std::thread writer([&] {
    for (std::int64_t i = 0; i < kCalls; ++i) push_call(ring, 10 * i, true);
  });
  bool intact = true;
  EventRing unused;
  while (ring.pushed() < 3 * kCalls) {
    const EventRing::Contents contents = ring.read();
    auto number = static_cast<std::int64_t>(contents.dropped);
    for (const Event& event : contents.events) {
      intact &= event == push_call(unused, number / 3 * 10, true)[number % 3];
      ++number;
    }
  }
  writer.join();
  EXPECT_TRUE(intact);
}

}  // namespace
}  // namespace perilune::profiler
