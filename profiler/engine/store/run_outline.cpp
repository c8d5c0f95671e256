#include "profiler/engine/store/run_outline.h"

#include <algorithm>
#include <new>
#include <utility>

namespace perilune::profiler {
namespace {

constexpr std::size_t kMostOutlineEvents = 8192;

}  // namespace

void RunOutline::add(const Event& event) noexcept try {
  const bool is_sample = event.kind == EventKind::Sample;
  if (is_sample ? (carried_ += event.value) < shortest_sample_ : event.value < shortest_pause_)
    return;
  events_.push_back(event);
  if (is_sample) events_.back().value = std::exchange(carried_, 0);
  if (events_.size() >= kMostOutlineEvents) thin();
} catch (const std::bad_alloc&) {
  // The outline has a gap.
}

void RunOutline::thin() {
  const std::vector<Event> all = std::exchange(events_, {});
  const auto samples = std::ranges::count(all, EventKind::Sample, &Event::kind);
  Nanoseconds& shortest = 2 * samples > std::ssize(all) ? shortest_sample_ : shortest_pause_;
  shortest = std::max<Nanoseconds>(2 * shortest, 1000);
  const Nanoseconds carried = std::exchange(carried_, 0);
  // If that is not enough, the last of these thins them again.
  for (const Event& event : all) add(event);
  carried_ += carried;
}

}  // namespace perilune::profiler
