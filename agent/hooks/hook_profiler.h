// The collector for PUC-Rio's Luas. At a tick it arms a hook for calls, returns and the very next
// instruction, which takes the sample and removes itself. No signal is used.
#pragma once

#include <memory>

#include "agent/agent_profiler.h"
#include "agent/hooks/call_counting.h"
#include "agent/hooks/thread_hooks.h"

namespace perilune::agent {

class HookProfiler final : public AgentProfiler {
 public:
  explicit HookProfiler(lua_State* main) : AgentProfiler(main), hooks_(main) {}

  // For each event of the agent's hooks. False if no profile is running.
  bool hear(lua_State* L, lua_Debug& event) {
    if (is_summoned()) [[unlikely]] {
      answer_summons(L);
      // The event came before any profile that has just begun.
      if (calls_) return true;
    }
    if (!is_following()) return false;
    if (hooks_.wants_answer(L) || !has_usual_events_) answer(L, event);
    const bool is_call =
        event.event == LUA_HOOKCALL || (event.event == LUA_HOOKTAILCALL && host.version > 501);
    if (is_call && calls_) calls_->count(L, event);
    if (event.event == LUA_HOOKRET && awaits_last_return_) hear_return(L, event);
    return true;
  }

  // Around the program's own reading or setting of a coroutine's hook. The first may be called
  // alone.
  void before_debug_call();
  void after_debug_call(lua_State* thread);

 private:
  void begin_following() override;
  void end_following() override;
  void follow_thread(lua_State* L) override;
  void forget_threads() override;
  void request_safe_point_here() override { hooks_.arm_all(); }
  std::span<lua_State* const> threads_that_may_be_active() const override {
    return hooks_.threads();
  }
  [[nodiscard]] bool sees_every_free() const override { return calls_ != nullptr; }
  void releasing(void* block, std::size_t size) noexcept override;
  void making_thread() noexcept override;
  void before_pick(bool resizes) noexcept override;

  void request_sample() override { hooks_.arm_from_outside(has_seen_every_free()); }
  [[nodiscard]] bool is_inside() const override { return hooks_.has_active_thread(); }
  void forked() override;
  void hook_for_summons() override {
    hooks_.arm_main_from_outside();
    request_sample();
  }
  void summon_in_child() override;

  void answer(lua_State* L, lua_Debug& event);
  void hear_return(lua_State* L, lua_Debug& event);
  void follow_existing_threads();

  ThreadHooks hooks_;
  std::unique_ptr<CallCounting> calls_;
  bool has_usual_events_ = false;
  bool awaits_last_return_ = false;
  profiler::Nanoseconds time_at_returns_ = 0;
};

}  // namespace perilune::agent
