#include "profiler/session/attach_point.h"

#include <chrono>
#include <new>
#include <thread>

#include "profiler/system/clocks.h"

namespace perilune::profiler {
namespace {

constinit StateSlots first_slots;
constinit AttachPoint own_point{.self = &own_point, .slots = &first_slots};

}  // namespace

AttachPoint& attach_point() { return own_point; }

std::atomic<std::uintptr_t>* list_state(const void* state) noexcept {
  for (StateSlots* block = &first_slots;; block = block->next) {
    for (std::atomic<std::uintptr_t>& slot : block->states) {
      std::uintptr_t none = 0;
      if (slot.load(std::memory_order_relaxed) == 0 &&
          slot.compare_exchange_strong(none, reinterpret_cast<std::uintptr_t>(state))) {
        return &slot;
      }
    }
    if (block->next != nullptr) continue;
    auto* const added = new (std::nothrow) StateSlots;
    if (added == nullptr) return nullptr;
    if (StateSlots* none = nullptr; !block->next.compare_exchange_strong(none, added)) delete added;
  }
}

// The tool announces itself before it reads the list, so one of the two sees the other.
void unlist_state(std::atomic<std::uintptr_t>& slot) noexcept {
  slot = 0;
  while (own_point.summons_until != 0 && unix_now() < own_point.summons_until) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace perilune::profiler
