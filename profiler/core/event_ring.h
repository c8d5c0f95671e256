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

  void push(const Event& event) {
    Slot* slot = next_;
    next_ = slot == last_ ? first_ : slot + 1;
    store(slot->timestamp, static_cast<std::uint64_t>(event.timestamp_ns));
    store(slot->value, static_cast<std::uint64_t>(event.value));
    store(slot->place, index_of(event.function) | (index_of(event.stack) << 32));
    store(slot->kind,
          index_of(event.kind) | (std::uint64_t{event.detail} << 8) | (index_of(event.task) << 32));
    pushed_.store(pushed_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  // Events are numbered from 0 in the order of their pushes.
  [[nodiscard]] std::uint64_t pushed() const { return pushed_.load(std::memory_order_acquire); }

  struct Contents {
    std::vector<Event> events;  // Oldest first.
    std::uint64_t dropped = 0;  // Those from number `first` on that are gone.
  };
  [[nodiscard]] Contents read(std::uint64_t first = 0) const;

 private:
  struct Slot {
    std::uint64_t timestamp, value, place, kind;
  };

  static void store(std::uint64_t& word, std::uint64_t value) {
    std::atomic_ref(word).store(value, std::memory_order_release);
  }
  static Event decode(Slot& slot);

  // There is a slot more than the capacity: the one being written.
  Slot only_slot_{};
  Slot* first_ = &only_slot_;
  Slot* last_ = first_;
  Slot* next_ = first_;
  std::atomic<std::uint64_t> pushed_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace perilune::profiler
