// The newest events, in fixed memory. A push is a few stores: no lock and no allocation.
//
// The memory is reserved at once, and the system supplies its pages as they are first written.
// One thread pushes. A reader on another copies the slots, and then drops those that the writer
// has reached meanwhile.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "profiler/core/event.h"

namespace perilune::profiler {

class EventRing {
 public:
  EventRing() = default;
  EventRing(const EventRing&) = delete;
  EventRing& operator=(const EventRing&) = delete;
  ~EventRing() { reset(0); }

  // Empties the ring. If memory is short, the new capacity is smaller than was asked for.
  void reset(std::size_t capacity);
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  [[gnu::always_inline]] void push(const Event& event) {
    Slot* slot = next_.load(std::memory_order_relaxed);
    store(slot->timestamp, static_cast<std::uint64_t>(event.timestamp_ns));
    store(slot->value, static_cast<std::uint64_t>(event.value));
    store(slot->place, index_of(event.function) | (index_of(event.stack) << 32));
    store(slot->kind,
          index_of(event.kind) | (std::uint64_t{event.detail} << 8) | (index_of(event.task) << 32));
    if (slot != last_) [[likely]] {
      next_.store(slot + 1, std::memory_order_release);
    } else {
      const std::uint64_t turns = half_laps_.load(std::memory_order_relaxed);
      half_laps_.store(turns + 1, std::memory_order_release);
      next_.store(first_, std::memory_order_release);
      half_laps_.store(turns + 2, std::memory_order_release);
    }
  }

  // Has the system supply the pages for twice as many events as were pushed since the last call,
  // so that the time which that takes doesn't fall on a push.
  void prepare();

  // Events are numbered from 0 in the order of their pushes.
  [[nodiscard]] std::uint64_t pushed() const;

  struct Contents {
    std::vector<Event> events;  // Oldest first.
    std::uint64_t dropped = 0;  // Those from number `first` on that are gone.
  };
  [[nodiscard]] Contents read(std::uint64_t first = 0) const;

 private:
  struct Slot {
    std::uint64_t timestamp, value, place, kind;
  };

  [[gnu::always_inline]] static void store(std::uint64_t& word, std::uint64_t value) {
    __atomic_store_n(&word, value, __ATOMIC_RELEASE);
  }
  static Event decode(const Slot& slot);

  // There is a slot more than the capacity: the one being written.
  Slot only_slot_{};
  Slot* first_ = &only_slot_;
  Slot* last_ = first_;
  std::atomic<Slot*> next_ = first_;
  std::atomic<std::uint64_t> half_laps_ = 0;  // Odd while `next_` goes back to the start.
  std::size_t capacity_ = 0;
  std::uint64_t pushed_when_prepared_ = 0;
  std::size_t slots_prepared_ = 0;
};

}  // namespace perilune::profiler
