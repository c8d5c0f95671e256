// Passes allocations and the collector's pauses on to the profiler.
#pragma once

#include <string>
#include <vector>

#include "introspection/recent_cache.h"
#include "profiler/engine/engine.h"
#include "runtime/vm.h"
#include "vm/probes/vm_stack.h"

namespace perilune::probes {

// In the order of AllocationType and PausePhase.
std::vector<std::string> allocation_type_names();
std::vector<std::string> pause_phase_names();

class HeapProbes final : public HeapObserver {
 public:
  HeapProbes(Vm& vm, profiler::Engine& profiler, VmStack& stack)
      : vm_(vm), profiler_(profiler), stack_(stack) {}

  // Asks the heap for what the profiler now needs.
  void follow_profiler();
  // From here on, what the running frame allocates is the compiler's.
  void set_compiling(bool active) { compiling_frame_ = active ? vm_.thread->depth() : kNoFrame; }
  profiler::HeapActivity take_activity();

  std::size_t allocated(const void* address, std::size_t size, AllocationType type,
                        std::size_t gap_left) override;
  void count(std::size_t size, AllocationType type, CounterCache* cache) override;
  void freed(const void* address, std::size_t size) override;
  void prototype_freed(Prototype& prototype) override;
  void thread_freed(Thread& thread) override;
  void pause_began() override;
  void pause_ended(PausePhase phase, bool cycle_finished) override;

 private:
  static constexpr std::uint32_t kNoFrame = UINT32_MAX;

  struct SiteKey {
    const Instruction* pc = nullptr;
    std::uint64_t native_and_type = 0;

    friend bool operator==(const SiteKey&, const SiteKey&) = default;
  };
  struct alignas(32) RecentSite {
    SiteKey key;
    profiler::SiteCounter* counter = nullptr;
  };

  [[nodiscard]] SiteKey key_of(AllocationType type) const;
  RecentSite& slot_of(SiteKey key);
  profiler::SiteCounter* recent_counter(AllocationType type);
  profiler::SiteCounter& count_at_new_site(std::size_t size, AllocationType type);

  Vm& vm_;
  profiler::Engine& profiler_;
  VmStack& stack_;
  bool counts_ = false;
  std::uint32_t compiling_frame_ = kNoFrame;
  bool sites_are_stale_ = false;
  std::uint64_t allocated_before_ = 0;
  std::uint64_t freed_before_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t cycles_ = 0;
  introspection::RecentCache<RecentSite, 2048> recent_sites_;
};

}  // namespace perilune::probes
