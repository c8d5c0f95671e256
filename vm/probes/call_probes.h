// Passes the interpreter's probes on to the profiler.
#pragma once

#include <pthread.h>

#include "introspection/recent_cache.h"
#include "profiler/session/session.h"
#include "runtime/vm.h"
#include "vm/probes/heap_probes.h"
#include "vm/probes/line_counter.h"
#include "vm/probes/vm_stack.h"

namespace perilune::probes {

class CallProbes final : public Probes {
 public:
  CallProbes(Vm& vm, profiler::Session& session, VmStack& stack, HeapProbes& heap,
             LineCounter& lines)
      : vm_(vm),
        session_(session),
        profiler_(session.engine()),
        stack_(stack),
        heap_(heap),
        lines_(lines) {}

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
  void compiling(std::string_view text) override;
  void compiled() override;
  profiler::CallCounter& call_counter(const Frame* caller, const Value& callee, bool tail) override;
  void closure_created(Prototype& prototype) override;
  void thunk_forced(const Value& body) override;
  void entered(Thread& thread) override;
  void leaving(Thread& thread) override;
  void unwinding(Thread& thread, std::uint32_t depth) override;

 private:
  // Sites that call many functions in turn miss their own cache, and come here.
  struct RecentEdge {
    std::uint64_t caller = 0;
    profiler::CallCounter* counter = nullptr;
  };

  struct RecentYield {
    const Instruction* pc = nullptr;
    std::uint64_t identity = 0;  // Of its function, as other code may get the same address.
    profiler::WaitCounter* counter = nullptr;
    bool is_own = false;
  };

  static constexpr int kEdgeBits = 11;

  profiler::WaitCounter* wait_counter(const Thread& thread);
  void enter_any(Thread& thread);
  RecentEdge& slot_of(std::uint64_t caller, std::uint64_t callee);
  profiler::CallCounter& find_counter(const Frame* caller, const Value& callee, bool tail);

  Vm& vm_;
  profiler::Session& session_;
  profiler::Engine& profiler_;
  VmStack& stack_;
  HeapProbes& heap_;
  LineCounter& lines_;
  ExtraCosts extra_costs_{};
  profiler::Relaxed<bool> inside_;
  profiler::Relaxed<pthread_t> system_thread_ = pthread_self();
  int compile_depth_ = 0;
  profiler::ZoneToken compiler_zone_ = profiler::ZoneToken::None;
  introspection::RecentCache<RecentEdge, std::size_t{1} << kEdgeBits> recent_edges_;
  introspection::RecentCache<RecentYield, 256> recent_yields_;
};

}  // namespace perilune::probes
