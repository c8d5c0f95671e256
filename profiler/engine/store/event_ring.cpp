#include "profiler/engine/store/event_ring.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace perilune::profiler {

namespace {

constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kGrowth = 4;
// A ring that gets past this is likely to be filled, and large pages are far cheaper to supply.
constexpr std::size_t kBytesInSmallPages = 128 * kPageBytes;

}  // namespace

void EventRing::reset(std::size_t capacity) {
  pages_.release();
  capacity_ = capacity;
  first_ = only_slots_.data();
  last_ = &only_slots_.back();
  before_last_ = last_ - 1;
  move_to(first_);
  half_laps_ = pushed_when_prepared_ = slots_prepared_ = 0;
  grow_to(kPageBytes / sizeof(Slot));
}

bool EventRing::grow_to(std::size_t slots) {
  const bool holds_own_slots = first_ == only_slots_.data() && next_ != first_;
  slots = std::min(slots, full_slot_count());
  if (slots <= slot_count() || half_laps_ != 0 || holds_own_slots) return false;
  const Lock lock(moving_);
  if (!pages_.grow_to(slots * sizeof(Slot))) return false;
  const std::ptrdiff_t next = next_ - first_;
  first_ = static_cast<Slot*>(pages_.data());
  last_ = first_ + slots - 1;
  before_last_ = last_ - 1;
  move_to(first_ + next);
  return true;
}

[[gnu::noinline, gnu::cold]] void EventRing::pass_last_slot() {
  if (grow_to(kGrowth * slot_count())) return move_to(next_ + 1);
  if (capacity_ + kSpareSlots > slot_count()) capacity_ = slot_count() - kSpareSlots;
  const std::uint64_t turns = half_laps_.load(std::memory_order_relaxed);
  half_laps_.store(turns + 1, std::memory_order_release);
  move_to(first_);
  half_laps_.store(turns + 2, std::memory_order_release);
}

std::uint64_t EventRing::pushed() const { return pushed(Lock(moving_)); }

std::uint64_t EventRing::pushed(const Lock& /*held*/) const {
  for (;; std::this_thread::yield()) {
    const std::uint64_t half_laps = half_laps_.load(std::memory_order_acquire);
    const auto index =
        static_cast<std::uint64_t>(__atomic_load_n(&next_, __ATOMIC_ACQUIRE) - first_);
    if (half_laps % 2 == 0 && half_laps == half_laps_.load(std::memory_order_acquire)) {
      return (half_laps / 2 * slot_count()) + index;
    }
  }
}

void EventRing::prepare() {
  constexpr std::size_t kSlotsPerPage = kPageBytes / sizeof(Slot);
  if (slots_prepared_ >= capacity_) return;
  const std::uint64_t count = pushed();
  const std::uint64_t ahead = 2 * (count - std::exchange(pushed_when_prepared_, count));
  const std::uint64_t end = std::min<std::uint64_t>(count + ahead, capacity_);
  constexpr std::size_t kSlotsInSmallPages = kBytesInSmallPages / sizeof(Slot);
  if (slots_prepared_ <= kSlotsInSmallPages && end > kSlotsInSmallPages) {
    grow_to(full_slot_count());
    pages_.prefer_large_pages();
  }
  if (end > slot_count()) grow_to(kGrowth * end);
  slots_prepared_ = std::max(slots_prepared_, count);
  for (; slots_prepared_ < std::min(end, slot_count()); slots_prepared_ += kSlotsPerPage) {
    store(first_[slots_prepared_].subject, 0);
  }
}

// In place: copying an event that was just written field by field stalls the processor.
[[gnu::always_inline]] inline void EventRing::decode(const Slot& slot, const Slot& before,
                                                     Event& event) {
  const auto load = [](const std::uint64_t& word) {
    return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
  };
  const bool is_applied = load(slot.subject) == kAppliedInLastCall;
  const Slot& source = is_applied ? before : slot;
  const std::uint64_t subject = load(source.subject);
  event.timestamp_ns = static_cast<Nanoseconds>(load(source.timestamp));
  event.function = static_cast<FunctionId>(subject & ((1 << kKindShift) - 1));
  event.stack = static_cast<NodeId>(subject >> kPlaceShift);
  event.kind = static_cast<EventKind>((subject >> kKindShift) & kKindMask);
  event.detail = static_cast<std::uint8_t>(subject >> kDetailShift);
  std::uint64_t value = event.kind == EventKind::FunctionEnter ? 0 : load(source.value);
  if (event.kind == EventKind::FunctionExit) {
    value = static_cast<std::uint64_t>(event.timestamp_ns) - value;
  } else if (event.kind == EventKind::TaskSwitch) {
    event.task = static_cast<TaskId>(std::exchange(event.stack, NodeId::Root));
  }
  event.value = static_cast<std::int64_t>(value);
  if (is_applied) event.kind = EventKind::ClosureApplied;
}

EventRing::Contents EventRing::read(std::uint64_t first) const {
  const Lock lock(moving_);
  const std::uint64_t end = pushed(lock);
  first = std::min(first, end);
  const auto oldest_when = [&](std::uint64_t count) {
    return std::clamp(count - std::min<std::uint64_t>(count, capacity_), first, end);
  };
  const std::uint64_t begin = oldest_when(end);
  Contents contents;
  contents.events.reserve(end - begin);
  const Slot* slot = first_ + (begin % slot_count());
  const Slot* before = slot == first_ ? last_ : slot - 1;
  for (std::uint64_t number = begin; number < end; ++number) {
    decode(*slot, *before, contents.events.emplace_back());
    before = std::exchange(slot, slot == last_ ? first_ : slot + 1);
  }
  const std::uint64_t intact = oldest_when(pushed(lock));
  contents.events.erase(contents.events.begin(),
                        contents.events.begin() + static_cast<std::ptrdiff_t>(intact - begin));
  contents.dropped = intact - first;
  return contents;
}

}  // namespace perilune::profiler
