// Stands between a state and its allocator, to count bytes and to see what is freed.
//
// Hosts find their own data through the pointer that `lua_getallocf` gives, so that pointer stays
// as it is. Each watch has a function of its own instead, from a fixed stock.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "introspection/lua_api.h"

namespace perilune::agent {

// These are called inside the allocator, where no Lua may run.
class AllocatorListener {
 public:
  // Before a block is freed or resized: any block if asked for, and otherwise at least those of the
  // size of a coroutine or a call record.
  virtual void releasing(void* block, std::size_t size) noexcept = 0;
  // Before a block of the size of a coroutine is made.
  virtual void making_thread() noexcept = 0;
  // Around the request that uses up the gap. `kind` is the type that Lua names for a new object, or
  // LUA_TNIL. The second returns the next gap.
  virtual void before_pick(bool resizes) noexcept = 0;
  virtual std::size_t picked(void* block, std::size_t size, int kind,
                             std::size_t gap_left) noexcept = 0;
  // The first new block after a pick, if every free is asked for.
  virtual void made_after_pick(void* block, std::size_t size) noexcept = 0;

 protected:
  ~AllocatorListener() = default;
};

class AllocatorWatch {
 public:
  explicit AllocatorWatch(AllocatorListener& listener) : listener_(listener) {}
  AllocatorWatch(const AllocatorWatch&) = delete;
  AllocatorWatch& operator=(const AllocatorWatch&) = delete;
  ~AllocatorWatch();

  // Makes sure that `install` can succeed. False if the stock of functions is used up.
  [[nodiscard]] bool reserve(lua_State* L);
  // Also for when the host has put another allocator in its place.
  bool install(lua_State* L);
  void uninstall(lua_State* L);
  // From any thread.
  [[nodiscard]] bool is_installed(lua_State* L) const;

  void follow(std::size_t gap, bool sees_every_free);
  // Also tells of the release of this one.
  void watch_block(const void* block);
  // The bytes asked for since the last call.
  std::uint64_t take_allocated();

  struct Slot;

 private:
  friend struct Slot;
  void settle();
  void abandon_slot();

  AllocatorListener& listener_;
  Slot* slot_ = nullptr;
  // The slot's, while it is installed. Other threads read it.
  std::atomic<lua_Alloc> function_ = nullptr;
  std::ptrdiff_t counted_from_ = 0;
  std::uint64_t allocated_ = 0;
};

}  // namespace perilune::agent
