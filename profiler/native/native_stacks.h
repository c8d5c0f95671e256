// The setting `native`: machine frames under a runtime's builtins. Make one beside a Profiler.
//
// Chains are caught ten times less often than time is sampled, so a stack's samples go to the chain
// that was last caught under it. The time stays the sampler's, and the tree still adds up.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "profiler/core/profiler.h"
#include "profiler/native/chain_catcher.h"
#include "profiler/native/symbols.h"

namespace perilune::profiler {

class NativeStacks final : private Companion, private NativeChains {
 public:
  // Make it before the profiler starts. It does nothing in a profile without `native`.
  NativeStacks(Profiler& profiler, const Runtime& runtime);
  NativeStacks(const NativeStacks&) = delete;
  NativeStacks& operator=(const NativeStacks&) = delete;
  ~NativeStacks() override;

 private:
  struct Place {
    std::uintptr_t function_start = 0;
    std::uintptr_t library = 0;
    FunctionId function = FunctionId::None;  // Defined when it is first shown.
  };

  void profile_began() noexcept override;
  void profile_ended() noexcept override;
  void complete(Profile& profile, const SnapshotOptions& options) const override;
  void before_fork() override { mutex_.lock(); }
  void after_fork(bool in_child) override;

  std::span<const Chain> take(NodeId node) noexcept override;
  void discard() noexcept override;

  void watch_this_thread();
  Place& place_of(std::uintptr_t address);
  Chain chain_inside_builtin(std::span<const std::uintptr_t> addresses);

  Profiler& profiler_;
  const Runtime& runtime_;
  std::unique_ptr<ChainCatcher> catcher_;
  absl::flat_hash_map<std::uintptr_t, Place> places_;
  absl::flat_hash_map<NodeId, Chain> last_chains_;
  std::vector<Chain> fresh_chains_;
  std::atomic<bool> is_wanted_ = false;
  std::atomic<bool> has_chains_ = false;

  mutable std::mutex mutex_;  // Guards the two below. No other is taken while it is held.
  mutable Symbols symbols_;
  std::string failure_;
};

}  // namespace perilune::profiler
