// The collector for our VM: it holds the probes of one state, and answers for it to the profiler.
#pragma once

#include <optional>
#include <string>

#include "introspection/state_profiler.h"
#include "runtime/vm.h"
#include "vm/probes/call_probes.h"
#include "vm/probes/heap_probes.h"
#include "vm/probes/vm_stack.h"

namespace perilune::probes {

class VmProfiler final : public introspection::StateProfiler, private profiler::StackPeeker {
 public:
  // Null if the state has none yet.
  static VmProfiler* find(Vm& vm) { return static_cast<VmProfiler*>(vm.profiler.data); }
  // These are for a state that has none, and throw `bad_alloc`.
  static VmProfiler& attach(Vm& vm, const std::string& program, const profiler::Clock* clock);
  // Its probes are taken to cost nothing, and it is none of the process's states.
  static VmProfiler& attach_for_calibration(Vm& vm);

  VmStack& stack() { return stack_; }
  void answer_visitor();

 private:
  VmProfiler(Vm& vm, const std::string& program, const profiler::Clock* clock);
  void install();
  static void detach(Vm& vm, void* self);

  void state_changed(profiler::StateChange change) noexcept override;
  profiler::Coroutine* coroutine_of(lua_State* thread) override;
  int call_unseen(lua_State* L) override;
  [[nodiscard]] bool last_ran_on_this_thread() const override {
    return calls_.last_ran_on_this_thread();
  }
  void summon() override;
  [[nodiscard]] profiler::PeekedStack peek_stack() const override;
  bool catch_up(bool is_last) noexcept override { return lines_.catch_up_from_outside(is_last); }
  void collect_garbage() override;
  absl::StatusOr<profiler::HeapSnapshotPointer> snapshot_heap(bool is_closing) override;

  void walk_stack(profiler::StackWalk& walk) override { stack_.walk(walk); }
  [[gnu::hot]] void request_sample() override { vm_.request_sample(); }
  [[gnu::hot]] bool is_inside() const override { return calls_.is_inside(); }
  [[nodiscard]] const void* running_builtin() const override;
  profiler::HeapActivity take_heap_activity() override { return heap_.take_activity(); }
  std::optional<profiler::ProbeCost> measure_probe_cost() override;

  Vm& vm_;
  VmStack stack_{vm_, profiler()};
  HeapProbes heap_{vm_, profiler(), stack_};
  LineCounter lines_{vm_, profiler(), stack_};
  CallProbes calls_{vm_, session(), stack_, heap_, lines_};
  bool is_calibrating_ = false;
};

}  // namespace perilune::probes
