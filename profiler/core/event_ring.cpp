#include "profiler/core/event_ring.h"

#include <sys/mman.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace perilune::profiler {

void EventRing::reset(std::size_t capacity) {
  if (capacity_ != 0) munmap(first_, (capacity_ + 1) * sizeof(Slot));
  first_ = &only_slot_;
  for (; capacity != 0; capacity /= 2) {
    void* memory = mmap(nullptr, (capacity + 1) * sizeof(Slot), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) continue;
    first_ = static_cast<Slot*>(memory);
    break;
  }
  capacity_ = capacity;
  last_ = first_ + capacity;
  next_ = first_;
  half_laps_ = pushed_when_prepared_ = slots_prepared_ = 0;
}

std::uint64_t EventRing::pushed() const {
  for (;; std::this_thread::yield()) {
    const std::uint64_t half_laps = half_laps_.load(std::memory_order_acquire);
    const auto index = static_cast<std::uint64_t>(next_.load(std::memory_order_acquire) - first_);
    if (half_laps % 2 == 0 && half_laps == half_laps_.load(std::memory_order_acquire)) {
      return (half_laps / 2 * (capacity_ + 1)) + index;
    }
  }
}

void EventRing::prepare() {
  constexpr std::size_t kSlotsPerPage = 4096 / sizeof(Slot);
  if (slots_prepared_ >= capacity_) return;
  const std::uint64_t count = pushed();
  const std::uint64_t ahead = 2 * (count - std::exchange(pushed_when_prepared_, count));
  const std::uint64_t end = std::min<std::uint64_t>(count + ahead, capacity_);
  slots_prepared_ = std::max(slots_prepared_, count);
  for (; slots_prepared_ < end; slots_prepared_ += kSlotsPerPage) {
    store(first_[slots_prepared_].kind, 0);
  }
}

Event EventRing::decode(const Slot& slot) {
  const auto load = [](const std::uint64_t& word) {
    return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
  };
  const std::uint64_t place = load(slot.place);
  const std::uint64_t kind = load(slot.kind);
  return {.timestamp_ns = static_cast<Nanoseconds>(load(slot.timestamp)),
          .value = static_cast<std::int64_t>(load(slot.value)),
          .function = static_cast<FunctionId>(place),
          .stack = static_cast<NodeId>(place >> 32),
          .task = static_cast<TaskId>(kind >> 32),
          .kind = static_cast<EventKind>(kind),
          .detail = static_cast<std::uint8_t>(kind >> 8)};
}

EventRing::Contents EventRing::read(std::uint64_t first) const {
  const std::uint64_t end = pushed();
  first = std::min(first, end);
  const auto oldest_when = [&](std::uint64_t count) {
    return std::clamp(count - std::min<std::uint64_t>(count, capacity_), first, end);
  };
  const std::uint64_t begin = oldest_when(end);
  Contents contents;
  contents.events.reserve(end - begin);
  Slot* slot = first_ + (begin % (capacity_ + 1));
  for (std::uint64_t number = begin; number < end; ++number) {
    contents.events.push_back(decode(*slot));
    slot = slot == last_ ? first_ : slot + 1;
  }
  const std::uint64_t intact = oldest_when(pushed());
  contents.events.erase(contents.events.begin(),
                        contents.events.begin() + static_cast<std::ptrdiff_t>(intact - begin));
  contents.dropped = intact - first;
  return contents;
}

}  // namespace perilune::profiler
