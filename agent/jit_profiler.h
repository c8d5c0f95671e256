// The collector for LuaJIT, whose compiled code runs no hooks.
//
// LuaJIT's profiling interface leaves compiled code at the next line when it gets a signal, and
// then calls back. Its own timer would interrupt system calls, so the agent keeps the handler and
// stops that timer. In its place, a timer of the thread's processor time raises a signal while the
// program runs. While the program waits, the ticker calls the handler itself.
#pragma once

#include <atomic>

#include "agent/agent_profiler.h"
#include "agent/jit_request.h"
#include "agent/repeated_allocations.h"
#include "profiler/system/cpu_timer.h"
#include "profiler/system/ticker.h"

namespace perilune::agent {

class JitProfiler final : public AgentProfiler, private profiler::TickListener {
 public:
  explicit JitProfiler(lua_State* main);
  ~JitProfiler() override;

  // The host is about to call into `L`.
  static void host_calls(lua_State* L);

  // LuaJIT samples one state in a process. A server that reloads opens its new state before it
  // closes the old, so the last that was refused starts then, if that is on the same thread.
  static void note_waiting_state(lua_State* L);
  static void start_waiting_state(lua_State* closing);

 private:
  absl::Status prepare(const profiler::Config& config) override;
  void begin_following() override;
  void end_following() override;
  void request_safe_point_here() override;
  void releasing(void* block, std::size_t size) noexcept override;
  std::size_t picked(void* block, std::size_t size, int kind,
                     std::size_t gap_left) noexcept override;
  void made_after_pick(void* block, std::size_t size) noexcept override {
    repeats_.made_after_pick(block, size);
  }
  void follow_thread(lua_State* /*L*/) override { warn_if_displaced(); }
  void forget_threads() override { repeats_ = {}; }
  void request_sample() override { request_safe_point_here(); }
  void forked() override { request_safe_point_here(); }
  bool on_tick() override;
  void hook_for_summons() override;
  void summon_in_child() override;

  struct Alarm;
  [[nodiscard]] JitRequest::Handler usable_handler() const;
  static void call_back(void* self, lua_State* L, int samples, int vm_state);
  profiler::Nanoseconds end_wait();
  void take_sample(const Viewpoint& view, bool was_compiled);
  void set_summons_hook();
  static void hear_summons(lua_State* L, lua_Debug* event);
  bool start_timer(profiler::Nanoseconds period);
  void time_this_thread();
  void warn_if_displaced() noexcept;

  // LuaJIT calls back after a C function has returned, and doesn't say which it was.
  const profiler::FunctionId c_function_ =
      profiler().define({.kind = profiler::FunctionKind::Builtin, .name = "(C function)"});
  bool is_sampled_ = false;  // This state has LuaJIT's interface.
  const void* stack_buffer_ = nullptr;
  JitRequest request_;
  RepeatedAllocations repeats_;
  bool is_in_callback_ = false;
  std::atomic<bool> has_run_ = false;
  std::atomic<bool> has_waited_ = false;
  std::atomic<profiler::Nanoseconds> last_tick_ = 0, tick_before_wait_ = 0;
  std::atomic<profiler::Nanoseconds> cpu_at_alarm_ = 0;
  std::atomic<bool> was_displaced_ = false;
  profiler::ThreadClock thread_;
  profiler::CpuTimer* timer_ = nullptr;
  bool is_timer_periodic_ = false;
  // The program's own hook, while that of a summons is in its place.
  lua_Hook programs_hook_ = nullptr;
  int programs_mask_ = 0, programs_count_ = 0;
  profiler::Ticks ticks_{*this};
};

}  // namespace perilune::agent
