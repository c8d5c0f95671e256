#include "agent/allocator_watch.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <utility>

#include "agent/anatomy.h"

namespace perilune::agent {
namespace {

constexpr std::size_t kSlots = 1024;
constexpr std::ptrdiff_t kEndlessGap = PTRDIFF_MAX;

}  // namespace

// Lua may keep a slot's function after the watch has ended, as when the host has wrapped it in
// turn. So a slot always passes requests on to the same allocator.
struct alignas(64) AllocatorWatch::Slot {
  [[gnu::noinline]] static void* pass(void* data, void* block, std::size_t old_size,
                                      std::size_t size, Slot& slot) {
    slot.gap_left -= static_cast<std::ptrdiff_t>(size);
    if (slot.gap_left < 0 || slot.sees_every_free || old_size == slot.call_record_size ||
        old_size == slot.thread_size || size == slot.thread_size || block == slot.watched_block)
        [[unlikely]] {
      return pass_carefully(data, block, old_size, size, slot);
    }
    return slot.next(data, block, old_size, size);
  }

  [[gnu::noinline]] static void* pass_carefully(void* data, void* block, std::size_t old_size,
                                                std::size_t size, Slot& slot) {
    AllocatorListener& listener = slot.watch->listener_;
    if (block != nullptr) listener.releasing(block, old_size);
    if (block == nullptr && size == slot.thread_size) listener.making_thread();
    if (slot.gap_left >= 0) {
      const bool is_told = block == nullptr && std::exchange(slot.has_just_picked, false);
      void* const result = slot.next(data, block, old_size, size);
      if (is_told && result != nullptr) listener.made_after_pick(result, size);
      return result;
    }

    listener.before_pick(block != nullptr);
    void* const result = slot.next(data, block, old_size, size);
    const std::ptrdiff_t gap_left = slot.gap_left + static_cast<std::ptrdiff_t>(size);
    if (result == nullptr) {
      slot.gap_left = gap_left;
      return nullptr;
    }
    const int saved_errno = errno;
    const int kind = block == nullptr && host.version > 501 ? static_cast<int>(old_size) : LUA_TNIL;
    slot.watch->follow(listener.picked(result, size, kind, static_cast<std::size_t>(gap_left)),
                       slot.sees_every_free);
    slot.has_just_picked = slot.sees_every_free;
    errno = saved_errno;
    return result;
  }

  void go_blind() {
    gap_left = kEndlessGap;
    call_record_size = thread_size = Anatomy::kNoSize;
    watched_block = this;
    sees_every_free = has_just_picked = false;
  }

  lua_Alloc next = nullptr;
  std::ptrdiff_t gap_left = 0;
  std::size_t call_record_size = 0;
  std::size_t thread_size = 0;
  const void* watched_block = nullptr;
  AllocatorWatch* watch = nullptr;
  bool sees_every_free = false;
  bool has_just_picked = false;
  std::atomic<bool> is_taken = false;
};

namespace {

using Slot = AllocatorWatch::Slot;

constinit std::array<Slot, kSlots> slots{};
constinit std::atomic<std::size_t> next_slot = 0;

template <std::size_t kIndex>
void* allocate_through(void* data, void* block, std::size_t old_size, std::size_t size) {
  return Slot::pass(data, block, old_size, size, slots[kIndex]);
}

constexpr auto kFunctions = []<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
  return std::array<lua_Alloc, kSlots>{allocate_through<kIndices>...};
}(std::make_index_sequence<kSlots>());

// They are taken in turn, since a state that has closed goes on freeing through its slot for a
// while.
Slot* take_slot(lua_Alloc next) {
  for (std::size_t tries = 0; tries < kSlots; ++tries) {
    Slot& slot = slots[next_slot++ % kSlots];
    if (slot.is_taken.exchange(true)) continue;
    if (slot.next == nullptr) slot.next = next;
    if (slot.next == next) return &slot;
    slot.is_taken = false;
  }
  return nullptr;
}

}  // namespace

AllocatorWatch::~AllocatorWatch() {
  if (slot_ != nullptr) slot_->is_taken = false;
}

// The host's allocator may still call it, so it is never used again.
void AllocatorWatch::abandon_slot() {
  settle();
  std::exchange(slot_, nullptr)->go_blind();
  function_ = nullptr;
}

bool AllocatorWatch::reserve(lua_State* L) {
  if (is_installed(L)) return true;
  const lua_Alloc present = lua_getallocf(L, nullptr);
  if (function_ != nullptr || (slot_ != nullptr && slot_->next != present)) abandon_slot();
  if (slot_ == nullptr) slot_ = take_slot(present);
  return slot_ != nullptr;
}

bool AllocatorWatch::install(lua_State* L) {
  if (is_installed(L)) return true;
  if (!reserve(L)) return false;
  slot_->go_blind();
  slot_->watch = this;
  slot_->call_record_size = anatomy().call_record_size;
  slot_->thread_size = anatomy().thread_size;
  counted_from_ = slot_->gap_left;
  function_ = kFunctions[static_cast<std::size_t>(slot_ - slots.data())];
  void* data = nullptr;
  lua_getallocf(L, &data);
  lua_setallocf(L, function_, data);
  return true;
}

void AllocatorWatch::uninstall(lua_State* L) {
  if (function_ == nullptr) return;
  if (!is_installed(L)) return abandon_slot();
  settle();
  void* data = nullptr;
  lua_getallocf(L, &data);
  lua_setallocf(L, slot_->next, data);
  slot_->go_blind();
  function_ = nullptr;
}

bool AllocatorWatch::is_installed(lua_State* L) const {
  return lua_getallocf(L, nullptr) == function_;
}

void AllocatorWatch::settle() {
  if (function_ == nullptr) return;
  const std::ptrdiff_t now = slot_->gap_left;
  allocated_ += static_cast<std::uint64_t>(std::exchange(counted_from_, now) - now);
}

void AllocatorWatch::follow(std::size_t gap, bool sees_every_free) {
  if (function_ == nullptr) return;
  settle();
  counted_from_ = slot_->gap_left = static_cast<std::ptrdiff_t>(gap);
  slot_->sees_every_free = sees_every_free;
}

void AllocatorWatch::watch_block(const void* block) {
  if (function_ != nullptr && block != nullptr) slot_->watched_block = block;
}

std::uint64_t AllocatorWatch::take_allocated() {
  settle();
  return std::exchange(allocated_, 0);
}

}  // namespace perilune::agent
