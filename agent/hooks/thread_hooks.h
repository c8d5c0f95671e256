// Arms the hooks of a state's coroutines from the ticker's thread, without knowing which one runs.
//
// The API doesn't say which coroutine is running. But one that is suspended can stay armed at no
// cost, and its hook then announces it when it is next resumed. A new one inherits the hook of its
// maker, which is armed for the purpose. So at a tick only those that have run since the last need
// arming, and the first hook to fire is on the one that is running.
//
// The ticker holds a lock while it touches a coroutine. The program's thread takes that lock in
// each hook and before it frees a coroutine or a call record.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "agent/hooks/shared_hooks.h"
#include "profiler/core/hash_table.h"

namespace perilune::agent {

class ThreadHooks {
 public:
  explicit ThreadHooks(lua_State* main) : main_(main) {}

  // From any thread, and safe in a signal handler. Unless `trusts_threads`, some may have been
  // freed unseen, and only the main one is touched.
  void arm_from_outside(bool trusts_threads);
  // From any thread, also while no profile is running. It does nothing if the program is in the
  // way.
  void arm_main_from_outside();
  [[nodiscard]] bool has_active_thread() const { return has_active_thread_; }

  // The rest is for the program's thread.

  // The events that a running coroutine's hook hears while it is not armed.
  void set_usual_mask(int mask) { usual_mask_ = mask; }
  // Whether a hook must call `answer`, and can't just go on with its usual work.
  [[nodiscard]] bool wants_answer(lua_State* L) const {
    return is_requested_.load(std::memory_order_relaxed) || L != last_answered_;
  }
  // Disarms the coroutine. True if it was not running when it was armed.
  bool answer(lua_State* L) noexcept;
  void arm_all() noexcept;
  // For a coroutine that is not armed, and so would never announce itself.
  void follow(lua_State* L) noexcept;
  // Leaves out those that are armed and suspended.
  void prune() noexcept;
  // Whether the ticker found that a hook of the program's had replaced the agent's.
  bool take_was_replaced() { return was_replaced_.load() && was_replaced_.exchange(false); }

  // Between these two the ticker leaves the hooks alone. `answer` also ends that.
  void hold() noexcept;
  void release() noexcept;

  void before_freeing_call_record() const;
  void before_freeing(lua_State* L) noexcept;
  void forget_all() noexcept;
  void after_fork_in_child() { is_locked_ = false; }

  // All that may be running, or waiting for one that they resumed.
  [[nodiscard]] std::span<lua_State* const> threads() const { return threads_; }

 private:
  class Locked;

  // These need the lock. The first gives its index, or none if there is no memory.
  std::optional<std::size_t> find_or_add(lua_State* L, bool was_suspended);
  void remove(std::size_t index);
  void arm_all_here();
  // True if the thread is still to be stopped in its loop.
  bool arm_remotely(lua_State* L);

  lua_State* const main_;
  int usual_mask_ = 0;
  lua_State* last_answered_ = nullptr;
  std::atomic<bool> is_requested_ = false;
  std::atomic<bool> is_arming_owed_ = false;
  std::atomic<bool> has_active_thread_ = true;
  std::atomic<bool> was_replaced_ = false;

  // The program's thread may read the threads without it, as no other changes them.
  std::atomic<bool> is_locked_ = false;
  bool is_held_ = false;
  std::vector<lua_State*> threads_;
  std::vector<char> were_suspended_;
  profiler::HashMap<lua_State*, std::size_t> indices_;
};

}  // namespace perilune::agent
