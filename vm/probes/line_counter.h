// `line_counts`: gives every function its counts, and adds what follows from them to each snapshot.
//
// Working that out needs the place of every call in progress. The program's thread does it at some
// of its samples. Another thread can do it while the program stands still, from copies that it
// makes through the kernel.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "profiler/engine/engine.h"
#include "runtime/vm.h"
#include "vm/probes/counted_code.h"
#include "vm/probes/stack_peek.h"
#include "vm/probes/vm_stack.h"

namespace perilune::probes {

class LineCounter final : private profiler::Companion, private LineProbes {
 public:
  LineCounter(Vm& vm, profiler::Engine& profiler, VmStack& stack);
  ~LineCounter() override { profiler_.remove_companion(*this); }

  // At each sample.
  void keep_recent() {
    if (vm_.counts_lines && profiler::steady_now() >= next_update_) bring_up_to_date();
  }
  // See `Engine::catch_up_from_outside`.
  bool catch_up_from_outside(bool is_last) noexcept;

 private:
  void state_changed(profiler::StateChange change) noexcept override;
  void profile_began() noexcept override;
  void profile_ended() noexcept override;
  void profile_paused(bool is_paused) noexcept override;
  void bring_up_to_date() noexcept override;
  void complete(profiler::Profile& profile,
                const profiler::SnapshotOptions& options) const override;
  void before_fork() override { mutex_.lock(); }
  void after_fork(bool /*in_child*/) override { mutex_.unlock(); }

  void loaded(Prototype& prototype) noexcept override;
  void abandoning(const Thread& thread, std::uint32_t depth) noexcept override;

  template <typename Visit>
  void for_each_prototype(Visit visit);
  void add_stopped(const Thread& thread, std::uint32_t depth, std::int64_t calls);
  void add_all_stopped(std::int64_t calls);
  void replace_rows(CountedRows rows);
  [[nodiscard]] std::optional<std::vector<InstructionCounts>> copy_counts() const;
  bool update_from_outside(StackPeek& peek);

  Vm& vm_;
  profiler::Engine& profiler_;
  VmStack& stack_;
  profiler::HashMap<profiler::FunctionId, std::vector<CountedCode*>> by_function_;
  std::size_t instructions_ = 0;
  profiler::Nanoseconds next_update_ = 0;
  std::atomic<profiler::Nanoseconds> next_outside_update_ = 0;

  // It guards what follows, but for the counts themselves.
  mutable profiler::Mutex mutex_;
  std::vector<std::unique_ptr<CountedCode>> codes_;
  profiler::HashMap<const InstructionCounts*, CountedCode*> by_counts_;
  bool is_paused_ = true;
  CountedRows rows_;
};

}  // namespace perilune::probes
