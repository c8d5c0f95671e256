// The newest events, in bounded memory. A push is a few stores: no lock and no allocation.
//
// The ring starts as one page, and grows where it would first wrap, until it has its capacity.
// One thread pushes. A reader on another copies the slots, and then drops those that the writer
// has reached meanwhile.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <vector>

#include "profiler/core/event.h"
#include "profiler/engine/store/function_table.h"
#include "profiler/system/pages.h"

namespace perilune::profiler {

class EventRing {
 public:
  EventRing() = default;
  EventRing(const EventRing&) = delete;
  EventRing& operator=(const EventRing&) = delete;

  // Empties the ring.
  void reset(std::size_t capacity);
  // Less than was asked for, once there has been no memory to grow.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // An event's function, kind, detail, and stack or task, in one word.
  enum class Subject : std::uint64_t {};
  static constexpr Subject subject(EventKind kind, FunctionId function, NodeId stack) {
    return static_cast<Subject>(index_of(function) | (index_of(stack) << kPlaceShift) |
                                (index_of(kind) << kKindShift));
  }

  [[gnu::always_inline]] void push(const Event& event) {
    const NodeId place =
        event.kind == EventKind::TaskSwitch ? static_cast<NodeId>(event.task) : event.stack;
    Slot* slot = next_;
    store(slot->timestamp, event.timestamp_ns);
    store(slot->subject, index_of(subject(event.kind, event.function, place)) |
                             (std::uint64_t{event.detail} << kDetailShift));
    store(slot->value,
          event.kind == EventKind::FunctionExit ? event.timestamp_ns - event.value : event.value);
    if (slot != last_) [[likely]] {
      move_to(slot + 1);
    } else {
      pass_last_slot();
    }
  }

  // The two pushes of a traced call have shorter forms, for when the ring is not about to wrap.
  [[nodiscard]] bool has_straight_run() const { return next_ < before_last_; }
  // Adds a ClosureApplied if `captures`.
  [[gnu::always_inline]] void push_enter(Nanoseconds now, Subject call, bool captures) {
    Slot* slot = next_;
    store(slot[0].timestamp, now);
    store(slot[0].subject, index_of(call));
    store(slot[1].subject, kAppliedInLastCall);
    move_to(slot + 1 + static_cast<std::size_t>(captures));
  }
  [[gnu::always_inline]] void push_exit(Nanoseconds now, Subject call, Nanoseconds start) {
    Slot* slot = next_;
    store(slot->timestamp, now);
    store(slot->subject, index_of(call) | (index_of(EventKind::FunctionExit) << kKindShift));
    store(slot->value, start);
    move_to(slot + 1);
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
  // An enter's `value` is not written, and an exit's is the time of its enter.
  struct Slot {
    std::uint64_t timestamp, subject, value;
  };

  static constexpr int kKindShift = 20;
  static constexpr int kDetailShift = 26;
  static constexpr int kPlaceShift = 34;  // `max_nodes` is below 2^30.
  static constexpr std::uint64_t kKindMask = (1 << (kDetailShift - kKindShift)) - 1;
  // The subject of a ClosureApplied that has all else from the slot before it.
  static constexpr std::uint64_t kAppliedInLastCall = kKindMask << kKindShift;
  static_assert(kMaxFunctions <= 1 << kKindShift && kEventKinds <= kKindMask);
  // Beside the capacity: the two that are being written, and the one before the oldest.
  static constexpr std::size_t kSpareSlots = 3;
  // However few events are kept, the ring is seldom about to wrap.
  static constexpr std::size_t kFewestSlots = 512;

  [[gnu::always_inline]] static void store(std::uint64_t& word, std::integral auto value) {
    __atomic_store_n(&word, static_cast<std::uint64_t>(value), __ATOMIC_RELEASE);
  }
  [[gnu::always_inline]] void move_to(Slot* slot) {
    __atomic_store_n(&next_, slot, __ATOMIC_RELEASE);
  }
  [[nodiscard]] std::size_t slot_count() const {
    return static_cast<std::size_t>(last_ - first_) + 1;
  }
  [[nodiscard]] std::size_t full_slot_count() const {
    return std::max(capacity_ + kSpareSlots, kFewestSlots);
  }
  [[nodiscard]] std::uint64_t pushed(const Lock& held) const;
  // False if it has its full size, or can't have more.
  bool grow_to(std::size_t slots);
  void pass_last_slot();
  static void decode(const Slot& slot, const Slot& before, Event& event);

  mutable Mutex moving_;  // Held to grow, and to read from another thread.
  Pages pages_;
  std::array<Slot, kSpareSlots> only_slots_{};
  Slot* first_ = only_slots_.data();
  Slot* last_ = &only_slots_.back();
  Slot* before_last_ = last_ - 1;
  Slot* next_ = first_;                       // Another thread loads it atomically.
  std::atomic<std::uint64_t> half_laps_ = 0;  // Odd while `next_` goes back to the start.
  Relaxed<std::size_t> capacity_ = 0;
  std::uint64_t pushed_when_prepared_ = 0;
  std::size_t slots_prepared_ = 0;
};

}  // namespace perilune::profiler
