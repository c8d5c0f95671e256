#include "agent/hooks/thread_hooks.h"

#include <thread>

#include "agent/anatomy.h"
#include "agent/frames.h"
#include "profiler/system/clocks.h"

namespace perilune::agent {
namespace {

// Several times as long as a store takes to reach another processor.
constexpr profiler::Nanoseconds kTimeForStoresToLand = 1000;

template <typename Field>
std::atomic_ref<Field> field_at(lua_State* L, std::size_t offset) {
  return std::atomic_ref(*reinterpret_cast<Field*>(reinterpret_cast<char*>(L) + offset));
}

void wait_while_set(const std::atomic<bool>& flag) {
  for (int spins = 0; flag; ++spins) {
    if (spins > 1000) std::this_thread::yield();
  }
}

}  // namespace

// The lock, for the program's thread. The ticker never waits for it, and leaves its work to this.
class ThreadHooks::Locked {
 public:
  explicit Locked(ThreadHooks& hooks) : hooks_(hooks) { take(); }
  Locked(const Locked&) = delete;
  ~Locked() {
    hooks_.is_locked_ = false;
    while (hooks_.is_arming_owed_ && !hooks_.is_held_) {
      take();
      hooks_.arm_all_here();
      hooks_.is_locked_ = false;
    }
  }

 private:
  void take() {
    while (hooks_.is_locked_.exchange(true)) wait_while_set(hooks_.is_locked_);
  }

  ThreadHooks& hooks_;
};

// From 5.4, `lua_sethook` also marks each Lua frame, which is how a loop without calls comes to
// notice it. From another thread that is not safe in a coroutine: if the frame has meanwhile become
// that of a `pcall`, the mark corrupts its error handler. So the hook and its mask go first, to the
// places where `lua_sethook` was seen to put them. After that no frame can change without the hook,
// which waits for the lock.
bool ThreadHooks::arm_remotely(lua_State* L) {
  const HookSetting present = hook_of(L);
  const bool is_own = present.hook == nullptr || present.hook == own_hook || present.mask == 0;
  if (!is_own && without_agent(present).hook != present.hook) return false;
  if (!is_own || (present.hook == nullptr && usual_mask_ != 0)) was_replaced_ = true;
  if (host.version < 504 || (is_own && L == main_ && host.isyieldable(L) == 0)) {
    arm(L);
    return false;
  }
  if (is_own && (present.mask & LUA_MASKCOUNT) != 0) return false;
  const HookSetting shared =
      is_own ? HookSetting{own_hook, kCallsAndReturns} : forwarding_to(present);
  field_at<lua_Hook>(L, anatomy().hook_offset).store(shared.hook, std::memory_order_relaxed);
  field_at<char>(L, anatomy().mask_offset)
      .store(static_cast<char>(shared.mask), std::memory_order_release);
  return is_own && is_active(L);
}

void ThreadHooks::arm_from_outside(bool trusts_threads) {
  is_arming_owed_ = true;
  is_requested_ = true;
  const HookChange change;
  if (!change || is_locked_.exchange(true)) return;
  if (is_held_) {
    is_locked_ = false;
    return;
  }
  is_arming_owed_ = false;
  const auto for_each_thread = [&](auto visit) {
    // Those that ran last come first, as one of them is likely to be running.
    for (std::size_t index = threads_.size(); index-- > 0;) {
      if (trusts_threads || threads_[index] == main_) visit(threads_[index], index);
    }
  };
  bool may_be_in_loop = false;
  bool is_any_active = false;
  for_each_thread([&](lua_State* L, std::size_t index) {
    were_suspended_[index] = is_active(L) ? 0 : 1;
    is_any_active |= were_suspended_[index] == 0;
    may_be_in_loop |= arm_remotely(L);
  });
  has_active_thread_ = is_any_active;
  if (may_be_in_loop) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (const auto until = profiler::steady_now() + kTimeForStoresToLand;
         is_requested_ && profiler::steady_now() < until;) {
    }
    for_each_thread([&](lua_State* L, std::size_t index) {
      if (is_requested_ && were_suspended_[index] == 0 && lua_gethook(L) == own_hook) arm(L);
    });
  }
  is_locked_ = false;
}

void ThreadHooks::arm_main_from_outside() {
  const HookChange change;
  if (!change || is_locked_.exchange(true)) return;
  if (!is_held_) arm_remotely(main_);
  is_locked_ = false;
}

void ThreadHooks::arm_all_here() {
  is_arming_owed_ = false;
  is_requested_ = true;
  for (std::size_t index = 0; index < threads_.size(); ++index) {
    were_suspended_[index] = is_active(threads_[index]) ? 0 : 1;
    arm(threads_[index]);
  }
}

void ThreadHooks::arm_all() noexcept {
  const Locked lock(*this);
  is_held_ = false;
  arm_all_here();
}

std::optional<std::size_t> ThreadHooks::find_or_add(lua_State* L, bool was_suspended) try {
  if (const auto found = indices_.find(L); found != indices_.end()) return found->second;
  indices_.make_room();
  were_suspended_.resize(threads_.size() + 1);
  were_suspended_.back() = was_suspended ? 1 : 0;
  threads_.push_back(L);
  return indices_[L] = threads_.size() - 1;
} catch (const std::bad_alloc&) {
  return std::nullopt;
}

void ThreadHooks::remove(std::size_t index) {
  if (threads_[index] == last_answered_) last_answered_ = nullptr;
  indices_.find(threads_.back())->second = index;
  indices_.erase(threads_[index]);
  were_suspended_[index] = were_suspended_[threads_.size() - 1];
  threads_[index] = threads_.back();
  threads_.pop_back();
}

bool ThreadHooks::answer(lua_State* L) noexcept {
  // This comes before the lock, so that a ticker which holds that knows that it need do no more.
  is_requested_ = false;
  const Locked lock(*this);
  is_held_ = false;
  has_active_thread_.store(true, std::memory_order_relaxed);
  const std::optional<std::size_t> index = find_or_add(L, true);
  if (!index) return false;
  last_answered_ = L;
  if (lua_gethook(L) == own_hook && lua_gethookmask(L) != usual_mask_) {
    lua_sethook(L, usual_mask_ != 0 ? own_hook : nullptr, usual_mask_, 0);
  }
  return std::exchange(were_suspended_[*index], 0) != 0;
}

void ThreadHooks::follow(lua_State* L) noexcept {
  const Locked lock(*this);
  find_or_add(L, !is_active(L));
  last_answered_ = nullptr;
  arm(L);
}

void ThreadHooks::prune() noexcept {
  if (threads_.size() == 1) return;
  const Locked lock(*this);
  for (std::size_t index = threads_.size(); index-- > 0;) {
    lua_State* const L = threads_[index];
    const HookSetting present = hook_of(L);
    const bool is_armed = present.hook != without_agent(present).hook &&
                          (present.mask & kCallsAndReturns) == kCallsAndReturns;
    if (L != main_ && is_armed && !is_active(L)) remove(index);
  }
}

void ThreadHooks::hold() noexcept {
  const Locked lock(*this);
  is_held_ = true;
  arm_all_here();
}

void ThreadHooks::release() noexcept {
  const Locked lock(*this);
  is_held_ = false;
}

// The record is in no stack any more, so only a ticker that is already at work can still reach it.
void ThreadHooks::before_freeing_call_record() const {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  wait_while_set(is_locked_);
}

void ThreadHooks::before_freeing(lua_State* L) noexcept {
  const auto found = indices_.find(L);
  if (found == indices_.end()) return;
  const Locked lock(*this);
  remove(found->second);
}

void ThreadHooks::forget_all() noexcept {
  const Locked lock(*this);
  while (!threads_.empty()) remove(threads_.size() - 1);
}

}  // namespace perilune::agent
