#include "agent/hooks/hook_profiler.h"

#include <cerrno>

#include "agent/anatomy.h"
#include "agent/frames.h"
#include "agent/thread_peek.h"

namespace perilune::agent {

using profiler::Mode;

void HookProfiler::begin_following() {
  const profiler::Config& config = profiler().config();
  calls_.reset();
  if (config.mode == Mode::Count) {
    calls_.reset(new (std::nothrow)
                     CallCounting(profiler(), ids(), stack(), hooks_, main_thread()));
    if (!calls_) profiler().note_lack_of_memory();
    remark(
        "counting slows each call, so code with many calls has too large a share of the time; "
        "mode sample gives the true shares");
  }
  awaits_last_return_ = (config.live_heap && config.mode != Mode::Metrics) ||
                        (config.heap_snapshot && host.version > 501);
  time_at_returns_ = 0;
  const int usual_mask = (calls_ ? LUA_MASKCALL : 0) | (awaits_last_return_ ? LUA_MASKRET : 0);
  has_usual_events_ = usual_mask != 0;
  hooks_.set_usual_mask(usual_mask);
  follow_existing_threads();
  if (config.mode != Mode::Metrics) {
    remark("the garbage collector's time is inside the functions that allocate");
  }
}

// Those that were made before the profile began have no hook to announce them. These are the ones
// that are active, and those that C code may resume. Any other is found when Lua code resumes it.
void HookProfiler::follow_existing_threads() {
  const auto follow = [this](lua_State* L) {
    hooks_.follow(L);
    if (calls_) calls_->begin(L);
  };
  lua_State* const L = calling_thread();
  // An operator's profile begins with the state.
  if (session().owner() != profiler::Owner::Operator && !find_threads(L, main_thread(), follow)) {
    remark(
        "the heap is large, so some coroutines that are older than the profile may have been "
        "missed; their time is in the C function that resumed them");
  }
  follow(main_thread());
  for (lua_State* next = coroutine_of_top_call(main_thread());
       next != nullptr && is_active(next) && std::ranges::count(hooks_.threads(), next) == 0;
       next = coroutine_of_top_call(next)) {
    follow(next);
  }
  follow(L);
  if (lua_checkstack(L, 2) == 0) return;
  for (lua_pushnil(L); lua_next(L, LUA_REGISTRYINDEX) != 0; lua_pop(L, 1)) {
    if (lua_State* const held = lua_tothread(L, -1)) follow(held);
  }
}

// The other coroutines stay armed. Each then removes its hook, or announces itself to a later
// profile.
void HookProfiler::end_following() {
  const bool trusts_threads = has_seen_every_free();
  if (trusts_threads) hooks_.arm_all();
  hooks_.forget_all();
  withdraw(main_thread());
  if (trusts_threads) withdraw(calling_thread());
  calls_.reset();
}

void HookProfiler::follow_thread(lua_State* L) {
  if (hooks_.wants_answer(L) && std::ranges::count(hooks_.threads(), L) == 0) hooks_.follow(L);
}

void HookProfiler::forget_threads() {
  hooks_.forget_all();
  hooks_.follow(main_thread());
  if (!calls_) return;
  calls_.reset(new (std::nothrow) CallCounting(profiler(), ids(), stack(), hooks_, main_thread()));
}

void HookProfiler::forked() {
  HookChange::forget_holder();
  hooks_.after_fork_in_child();
  request_sample();
}

void HookProfiler::summon_in_child() {
  HookChange::forget_holder();
  hooks_.after_fork_in_child();
  summon();
}

void HookProfiler::answer(lua_State* L, lua_Debug& event) {
  // A forwarding hook hears every event, and nearly always has nothing to do.
  if (!hooks_.wants_answer(L) && lua_gethook(L) != own_hook) return;
  const int saved_errno = errno;
  if (!has_seen_every_free()) watch_allocator_again();
  const bool was_suspended = hooks_.answer(L);
  profiler().note_activity();
  if (was_suspended && L != main_thread() && profiler().has_open_zones()) {
    at_safe_point({.thread = L}, [this] { profiler().note_resume(); });
  }
  // The time before a call was the caller's. From 5.4 a tail call has replaced that already.
  const bool is_call = event.event == LUA_HOOKCALL || (event.event == LUA_HOOKTAILCALL &&
                                                       host.version > 501 && host.version < 504);
  at_safe_point({.thread = L, .skips_top_frame = is_call, .skips_thread = was_suspended}, [&] {
    if (!profiler().sample_pending()) return;
    profiler().take_sample();
    lua_State* const resumed = event.event == LUA_HOOKRET ? coroutine_of_top_call(L) : nullptr;
    if (resumed != nullptr && without_agent(hook_of(resumed)).hook == lua_gethook(resumed)) {
      hooks_.follow(resumed);
    }
    hooks_.prune();
  });
  if (calls_ && hooks_.take_was_replaced()) {
    remark("the program replaced the agent's hook from C, so some calls were not counted", true);
  }
  errno = saved_errno;
}

// The last moment at which the variables of a main chunk are alive is its return. A collection then
// leaves only what the program really held on to. A host may run thousands of chunks, so after a
// first allowance this takes at most 5% of the time.
void HookProfiler::hear_return(lua_State* L, lua_Debug& event) {
  constexpr int kTimePerTimeCollecting = 20;
  constexpr profiler::Nanoseconds kAllowance = 50'000'000;
  constexpr int kIsRunning = 9;  // LUA_GCISRUNNING, which 5.1 lacks and 5.5 has as 6.
  if (L != main_thread() || has_level(L, 2)) return;
  lua_getinfo(L, "S", &event);
  if (event.what[0] != 'm' ||
      time_at_returns_ > kAllowance + (profiler().progress().now / kTimePerTimeCollecting))
    return;
  const profiler::Nanoseconds began = profiler::steady_now();
  note_caller(L);
  const bool may_collect =
      host.version == 501 || lua_gc(L, host.version == 505 ? 6 : kIsRunning, 0) > 0;
  if (profiler().config().live_heap && may_collect) collect_if_changed(L);
  if (profiler().config().heap_snapshot && host.version > 501) keep_heap_snapshot(L);
  time_at_returns_ += profiler::steady_now() - began;
}

void HookProfiler::releasing(void* block, std::size_t size) noexcept {
  if (calls_) calls_->forget(block, size);
  if (size == anatomy().call_record_size) hooks_.before_freeing_call_record();
  if (size == anatomy().thread_size) {
    hooks_.before_freeing(
        reinterpret_cast<lua_State*>(static_cast<char*>(block) + anatomy().thread_offset));
  }
  AgentProfiler::releasing(block, size);
}

void HookProfiler::making_thread() noexcept {
  // In `count`, the usual hook announces it.
  if (calls_ || profiler().config().mode == Mode::Metrics) return;
  hooks_.prune();
  hooks_.arm_all();
}

// Of the active coroutines, only the one that is running can have a Lua function on top.
void HookProfiler::before_pick(bool resizes) noexcept {
  hooks_.prune();
  if (resizes && !anatomy().answers_while_resizing) return;
  for (lua_State* const L : hooks_.threads()) {
    lua_Debug frame;
    if (lua_status(L) != LUA_OK || lua_getstack(L, 0, &frame) == 0) continue;
    lua_getinfo(L, "Sl", &frame);
    const DebugFields fields = fields_of(frame);
    if (fields.first_line < 0) continue;
    // In 5.1 a function has no line until it first calls out.
    return hint_line({L, fields.first_line, std::max(fields.current_line, fields.first_line),
                      resizes ? LineHint::Table::No : LineHint::Table::Maybe});
  }
}

void HookProfiler::before_debug_call() {
  if (!is_following()) return;
  if (!has_seen_every_free()) watch_allocator_again();
  hooks_.hold();
}

void HookProfiler::after_debug_call(lua_State* thread) {
  if (!is_following()) return;
  hooks_.follow(thread);
  hooks_.release();
}

}  // namespace perilune::agent
