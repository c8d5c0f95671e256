// The setting `native`: machine frames under a runtime's builtins. Make one beside a Profiler.
//
// Chains are caught ten times less often than time is sampled, so a stack's samples go to the chain
// that was last caught under it. The time stays the sampler's, and the tree still adds up.
#pragma once

#include <memory>

#include "profiler/core/profiler.h"

namespace perilune::profiler {

class NativeStacks {
 public:
  // Make it before the profiler starts. It does nothing in a profile without `native`.
  NativeStacks(Profiler& profiler, const Runtime& runtime);
  NativeStacks(const NativeStacks&) = delete;
  NativeStacks& operator=(const NativeStacks&) = delete;
  ~NativeStacks();

 private:
  class Chains;

  std::unique_ptr<Chains> chains_;
};

}  // namespace perilune::profiler
