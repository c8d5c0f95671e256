// The collector for a Lua that is not ours: what its two kinds share.
//
// Through the public API a stack can be read only at certain moments, here called safe points. A
// subclass gets the program to one when a sample is due or an allocation has been picked: PUC-Rio's
// Luas by a hook, and LuaJIT by its own profiling interface.
#pragma once

#include <pthread.h>

#include <vector>

#include "agent/allocator_watch.h"
#include "agent/stack_reader.h"
#include "introspection/state_profiler.h"

namespace perilune::agent {

class AgentProfiler : public introspection::StateProfiler,
                      private AllocatorListener,
                      private profiler::StackPeeker {
 public:
  // The program has called the profiler from this thread of the state.
  void note_caller(lua_State* L);
  // The state is about to be closed, and is still whole.
  void begin_closing(lua_State* L);
  // The state is running its last finalizers.
  void close();

  StackReader& stack() { return stack_; }

  // These are for the thread that listens for perilune-attach.
  void summon() override;
  [[nodiscard]] bool is_summoned() const { return is_summoned_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::string stacks_from_outside() const;
  // In a forked child, which has no such thread until the state next runs.
  virtual void summon_in_child() = 0;

 protected:
  // `main` lasts as long as the state.
  explicit AgentProfiler(lua_State* main);

  // A profile has started, or ended. A thread's address means nothing after `forget_threads`.
  virtual void begin_following() = 0;
  virtual void end_following() = 0;
  virtual void follow_thread(lua_State* /*L*/) {}
  virtual void forget_threads() {}
  // From any thread: has `answer_summons` called from a hook.
  virtual void hook_for_summons() = 0;
  void answer_summons(lua_State* L);
  void note_summons() { is_summoned_ = true; }
  // From the allocator.
  virtual void request_safe_point_here() = 0;
  virtual std::span<lua_State* const> threads_that_may_be_active() const { return {}; }
  [[nodiscard]] virtual bool sees_every_free() const { return false; }
  void releasing(void* block, std::size_t size) noexcept override;
  void making_thread() noexcept override {}
  void before_pick(bool /*resizes*/) noexcept override {}
  std::size_t picked(void* block, std::size_t size, int kind,
                     std::size_t gap_left) noexcept override;
  void made_after_pick(void* /*block*/, std::size_t /*size*/) noexcept override {}
  absl::Status prepare(const profiler::Config& config) override;

  // Charges the allocations that were picked, and calls `take_sample`, with that stack.
  template <typename TakeSample>
  void at_safe_point(const Viewpoint& view, TakeSample take_sample) {
    if (!begin_safe_point(view)) return;
    take_sample();
    view_ = {.thread = view.thread != nullptr ? view.thread : main_};
  }
  // False if the host has replaced the allocator, so that threads may have been freed unseen.
  [[nodiscard]] bool has_seen_every_free() const { return allocator_.is_installed(main_); }
  void watch_allocator_again();
  // Collects in full, unless next to nothing has been allocated since the last time.
  void collect_if_changed(lua_State* L);
  // A main chunk is returning. If the program ends with that, its variables were alive to the end.
  void keep_heap_snapshot(lua_State* L) noexcept;
  void remark(const char* text, bool is_warning = false) noexcept;

  [[nodiscard]] bool is_following() const { return is_following_; }
  [[nodiscard]] lua_State* main_thread() const { return main_; }
  [[nodiscard]] lua_State* calling_thread() const { return view_.thread; }
  FunctionIds& ids() { return ids_; }
  void watch_block(const void* block) { allocator_.watch_block(block); }
  void hint_line(const LineHint& hint) { hint_ = hint; }

 private:
  struct PendingPick {
    profiler::Allocations::Pick pick;
    profiler::TypeId type;
    const void* block;  // Null once it is freed.
    LineHint hint;
  };

  void state_changed(profiler::StateChange change) noexcept override;
  profiler::Coroutine* coroutine_of(lua_State* /*thread*/) override { return nullptr; }
  int call_unseen(lua_State* L) override { return lua_pcall(L, 1, LUA_MULTRET, 0); }
  [[nodiscard]] bool last_ran_on_this_thread() const override {
    return pthread_equal(system_thread_, pthread_self()) != 0;
  }
  void collect_garbage() override;
  absl::StatusOr<profiler::HeapSnapshotPointer> snapshot_heap(bool is_closing) override;
  [[nodiscard]] profiler::PeekedStack peek_stack() const override;
  void walk_stack(profiler::StackWalk& walk) override;
  [[nodiscard]] const void* running_builtin() const override {
    return StackReader::running_c_function(view_);
  }
  [[nodiscard]] const void* interpreter_code() const override;
  profiler::HeapActivity take_heap_activity() override;

  bool begin_safe_point(const Viewpoint& view);
  void charge_picks();
  [[nodiscard]] bool picks_allocations();
  std::size_t next_gap();

  lua_State* const main_;
  FunctionIds ids_{profiler()};
  StackReader stack_{profiler(), ids_};
  AllocatorWatch allocator_{*this};
  Viewpoint view_{.thread = main_};
  LineHint hint_;
  std::vector<PendingPick> picks_;
  profiler::Relaxed<pthread_t> system_thread_ = pthread_self();
  std::atomic<bool> is_summoned_ = false;
  bool is_following_ = false;
  bool tracks_live_heap_ = false;
  bool may_collect_ = false;
  std::uint64_t bytes_in_use_ = 0;
  std::uint64_t bytes_when_collected_ = 0;
  profiler::HeapSnapshotPointer kept_heap_;
  std::uint64_t allocated_when_kept_ = 0;
};

}  // namespace perilune::agent
