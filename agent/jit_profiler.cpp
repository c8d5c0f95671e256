#include "agent/jit_profiler.h"

#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "agent/frames.h"
#include "agent/states.h"

namespace perilune::agent {
namespace {

using profiler::FunctionId;
using profiler::Mode;

constinit std::atomic<JitProfiler*> sampled_state = nullptr;
constinit std::atomic<void (*)(int)> luajits_handler = nullptr;
constinit std::atomic<JitProfiler*> summoned_state = nullptr;

struct WaitingState {
  lua_State* main;
  const void* registry;
};
constinit thread_local WaitingState waiting_state{};

auto profiling_handler() {
  struct sigaction action{};
  sigaction(SIGPROF, nullptr, &action);
  return action.sa_handler;
}

int find_stack_buffer(lua_State* L) {
  std::size_t length = 0;
  *static_cast<const void**>(lua_touserdata(L, 1)) = host.profile_dumpstack(L, "f", 1, &length);
  return 0;
}

}  // namespace

JitProfiler::JitProfiler(lua_State* main) : AgentProfiler(main) {
  profiler().expect_jit_samples();
  if (sampled_state == nullptr) start_timer(0);
}

JitProfiler::~JitProfiler() {
  JitProfiler* self = this;
  summoned_state.compare_exchange_strong(self, nullptr);
}

absl::Status JitProfiler::prepare(const profiler::Config& config) {
  if (config.mode == Mode::Count) {
    return absl::InvalidArgumentError(
        "mode count needs hooks, which LuaJIT's compiled code doesn't run; use sample");
  }
  const JitProfiler* const other = sampled_state;
  if (config.mode == Mode::Sample && other != nullptr && other != this) {
    return absl::FailedPreconditionError("LuaJIT samples only one state in a process");
  }
  return AgentProfiler::prepare(config);
}

void JitProfiler::begin_following() {
  if (profiler().config().mode == Mode::Metrics) return;
  JitProfiler* none = nullptr;
  const bool is_signal_free = profiling_handler() == SIG_DFL || profiling_handler() == SIG_IGN;
  if (!is_sampled_ && is_signal_free && sampled_state.compare_exchange_strong(none, this)) {
    is_sampled_ = true;
    const auto before = profiling_handler();
    // By line, and with an interval that is not over before its timer is stopped.
    host.profile_start(main_thread(), "li100000", call_back, this);
    const itimerval never{};
    setitimer(ITIMER_PROF, &never, nullptr);
    call_protected(calling_thread(), find_stack_buffer, static_cast<void*>(&stack_buffer_));
    if (const auto handler = profiling_handler(); handler != before) {
      request_.find_marks(main_thread(), handler);
      luajits_handler = handler;
    }
  }
  watch_block(stack_buffer_);
  if (!is_sampled_ || luajits_handler == nullptr) {
    return remark("SIGPROF or LuaJIT's profiler is in use already, so time was not sampled", true);
  }
  time_this_thread();
}

// A signal may still come after a profile has ended, so this and each thread's timer last for good.
struct JitProfiler::Alarm final : profiler::CpuTimerListener {
  void on_interrupt(const profiler::MachineState& /*interrupted*/) override {
    if (JitProfiler* const summoned = summoned_state.exchange(nullptr))
      summoned->set_summons_hook();
    JitProfiler* const self = sampled_state;
    if (self == nullptr) return;
    const auto handler = profiling_handler();
    if (handler != luajits_handler && handler != SIG_DFL && handler != SIG_IGN) {
      self->was_displaced_ = true;
    }
    self->cpu_at_alarm_ = self->thread_.read();
    if (!self->has_run_.exchange(true)) return self->request_safe_point_here();
    if (const auto usable = self->usable_handler()) self->request_.repeat(usable);
  }
};

// With a period of 0, the timer only waits to bring a summons to this thread.
bool JitProfiler::start_timer(profiler::Nanoseconds period) {
  static constinit Alarm alarm;
  static constinit thread_local profiler::CpuTimer* timer_of_thread = nullptr;
  if (timer_of_thread == nullptr) timer_of_thread = new (std::nothrow) profiler::CpuTimer(alarm);
  const profiler::Lock lock(profiler().growth_mutex());
  if (timer_ != nullptr) timer_->stop();
  timer_ = timer_of_thread;
  is_timer_periodic_ = period != 0;
  return timer_ != nullptr && timer_->start(period).ok();
}

// A hook may be set from a signal handler on the state's thread, but from no other thread.
void JitProfiler::hook_for_summons() {
  summoned_state = this;
  const profiler::Lock lock(profiler().growth_mutex());
  if (timer_ != nullptr && !is_timer_periodic_) timer_->fire_soon();
}

void JitProfiler::summon_in_child() {
  note_summons();
  set_summons_hook();
}

void JitProfiler::set_summons_hook() {
  lua_State* const L = main_thread();
  if (lua_gethook(L) == hear_summons) return;
  programs_hook_ = lua_gethook(L);
  programs_mask_ = lua_gethookmask(L);
  programs_count_ = lua_gethookcount(L);
  lua_sethook(L, hear_summons, LUA_MASKCOUNT, 1);
}

void JitProfiler::hear_summons(lua_State* L, lua_Debug* /*event*/) {
  auto* const self = static_cast<JitProfiler*>(find_profiler(L));
  if (self == nullptr) return lua_sethook(L, nullptr, 0, 0);
  lua_sethook(L, self->programs_hook_, self->programs_mask_, self->programs_count_);
  self->answer_summons(L);
  if (sampled_state == nullptr) self->start_timer(0);
}

void JitProfiler::time_this_thread() {
  ticks_.stop();
  thread_ = profiler::ThreadClock::of_this_thread();
  last_tick_ = profiler::steady_now();
  const std::uint64_t hz = profiler().config().hz;
  if (!start_timer(profiler::kSecond / static_cast<profiler::Nanoseconds>(hz)) ||
      !ticks_.start(hz)) {
    remark("there was no timer, signal or thread to sample time with", true);
  }
}

void JitProfiler::end_following() {
  ticks_.stop();
  if (is_timer_periodic_) start_timer(0);
  has_run_ = has_waited_ = false;
  repeats_ = {};
  // That is a forked child's profile, which starts again at once.
  if (!is_sampled_ || is_in_callback_) return;
  if (luajits_handler.exchange(nullptr) != nullptr) host.profile_stop(main_thread());
  is_sampled_ = false;
  sampled_state = nullptr;
}

// `lua_close` and `jit.profile.stop` end LuaJIT's profiler unannounced, and its handler would then
// crash. They begin by restoring the signal, and end by freeing the buffer for stacks, which is
// where a ticker that is just calling the handler is waited for.
JitRequest::Handler JitProfiler::usable_handler() const {
  const auto handler = luajits_handler.load();
  const bool is_usable =
      sampled_state == this && handler != nullptr && handler == profiling_handler();
  return is_usable ? handler : nullptr;
}

void JitProfiler::request_safe_point_here() {
  if (const auto handler = usable_handler()) handler(SIGPROF);
}

void JitProfiler::releasing(void* block, std::size_t size) noexcept {
  if (block == stack_buffer_) {
    stack_buffer_ = nullptr;
    luajits_handler = nullptr;
    ticks_.stop();
  }
  if (const void* twin = repeats_.release(block)) profiler().hand_over_pick(block, twin);
  AgentProfiler::releasing(block, size);
}

std::size_t JitProfiler::picked(void* block, std::size_t size, int kind,
                                std::size_t gap_left) noexcept {
  repeats_.picked(block, size);
  warn_if_displaced();
  return AgentProfiler::picked(block, size, kind, gap_left);
}

void JitProfiler::warn_if_displaced() noexcept {
  if (!was_displaced_.exchange(false)) return;
  remark("the program took SIGPROF or LuaJIT's profiler, so the times are wrong from then on",
         true);
}

// The handler is safe only while the program's thread stands still.
bool JitProfiler::on_tick() {
  const profiler::Nanoseconds tick_before = last_tick_.exchange(profiler::steady_now());
  if (const profiler::Nanoseconds used = thread_.read(); used != thread_.read()) return true;
  tick_before_wait_ = tick_before;
  has_waited_ = true;
  profiler().await_jit_sample();
  request_safe_point_here();
  return false;
}

// The time that the ticks of a wait stand for, with those that it slept through.
profiler::Nanoseconds JitProfiler::end_wait() {
  if (!has_waited_.exchange(false)) return 0;
  const profiler::Nanoseconds began = tick_before_wait_;
  const profiler::Ticks::Missed missed = ticks_.step_in();
  if (missed.ticks != 0) last_tick_ = profiler::steady_now() - missed.since_last;
  return std::max<profiler::Nanoseconds>(last_tick_ - began, 1);
}

void JitProfiler::take_sample(const Viewpoint& view, bool was_compiled) {
  const int saved_errno = errno;
  if (!has_seen_every_free()) watch_allocator_again();
  repeats_.stopped(was_compiled);
  at_safe_point(view, [&] {
    profiler::JitSample sample{has_run_.exchange(false), end_wait(), was_compiled};
    if (sample.was_running) sample.late_ns = thread_.read() - cpu_at_alarm_;
    if (sample.was_running || sample.waited_ns > 0) profiler().take_jit_sample(sample);
  });
  if (is_following() && thread_ != profiler::ThreadClock::of_this_thread()) time_this_thread();
  ticks_.step_in();
  errno = saved_errno;
}

void JitProfiler::call_back(void* data, lua_State* L, int /*samples*/, int vm_state) {
  auto& self = *static_cast<JitProfiler*>(data);
  Viewpoint view{.thread = L};
  if (self.has_run_ || self.has_waited_) {
    if (vm_state == 'G') view.on_top = FunctionId::GarbageCollector;
    if (vm_state == 'J') view.on_top = FunctionId::Compiler;
    if (vm_state == 'C') view.on_top = self.c_function_;
  }
  self.is_in_callback_ = true;
  self.take_sample(view, vm_state == 'N');
  self.is_in_callback_ = false;
}

// LuaJIT would call back in the function that is about to start, and give that the host's own time.
void JitProfiler::host_calls(lua_State* L) {
  JitProfiler* const self = sampled_state;
  if (self == nullptr || !(self->has_run_ || self->has_waited_) || find_profiler(L) != self) return;
  if (!is_active(L) && !is_active(self->main_thread())) self->take_sample({}, false);
}

void JitProfiler::note_waiting_state(lua_State* L) {
  waiting_state = {L, lua_topointer(L, LUA_REGISTRYINDEX)};
}

void JitProfiler::start_waiting_state(lua_State* closing) {
  const WaitingState waiting = waiting_state;
  if (waiting.main == nullptr) return;
  const bool has_closed = waiting.registry == lua_topointer(closing, LUA_REGISTRYINDEX) ||
                          detail::look_up(waiting.registry) == nullptr;
  if (has_closed || sampled_state == nullptr) waiting_state = {};
  if (!has_closed && sampled_state == nullptr) introspection::start_from_environment(waiting.main);
}

}  // namespace perilune::agent
