// Passes the interpreter's probes on to the profiler.
#pragma once

#include <pthread.h>

#include <array>
#include <functional>

#include "profiler/core/engine.h"
#include "runtime/vm.h"
#include "vm/introspection/heap_probes.h"
#include "vm/introspection/vm_stack.h"

namespace perilune::introspection {

class CallProbes final : public Probes {
 public:
  // `before_sample` is called at each request for a sample, when the profile may be restarted.
  CallProbes(Vm& vm, profiler::Engine& profiler, VmStack& stack, HeapProbes& heap,
             std::function<void()> before_sample);

  // Turns the probes on or off, as the profiler now needs.
  void follow_profiler();
  void set_extra_costs(const ExtraCosts& costs) { extra_costs_ = costs; }

  // Any thread may call these.
  [[nodiscard]] bool is_inside() const { return inside_; }
  [[nodiscard]] bool last_ran_on_this_thread() const;

  void sample(Thread& thread) override;
  void activated(const Activation& activation) override;
  void deactivating(const Activation& activation) override;
  void raised(Thread& thread) override;
  void compiling(bool active) override;
  profiler::CallCounter& call_counter(const Frame* caller, const Value& callee, bool tail) override;
  void closure_created(Prototype& prototype) override;
  void entered(Thread& thread) override;
  void leaving(Thread& thread) override;
  void unwinding(Thread& thread, std::uint32_t depth) override;

 private:
  // Sites that call many functions in turn miss their own cache, and come here.
  struct RecentEdge {
    std::uint64_t caller = 0;
    profiler::CallCounter* counter = nullptr;
  };

  static constexpr int kEdgeBits = 11;

  RecentEdge& slot_of(std::uint64_t caller, std::uint64_t callee);
  profiler::CallCounter& find_counter(const Frame* caller, const Value& callee, bool tail);

  Vm& vm_;
  profiler::Engine& profiler_;
  VmStack& stack_;
  HeapProbes& heap_;
  ExtraCosts extra_costs_{};
  profiler::Relaxed<bool> inside_;
  profiler::Relaxed<pthread_t> system_thread_ = pthread_self();
  std::function<void()> before_sample_;
  int compile_depth_ = 0;
  profiler::ZoneToken compiler_zone_ = profiler::ZoneToken::None;
  std::array<RecentEdge, std::size_t{1} << kEdgeBits> recent_edges_{};
};

}  // namespace perilune::introspection
