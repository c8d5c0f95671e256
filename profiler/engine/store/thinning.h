// Keeps 1 in `sample_rate` events of one kind.
#pragma once

#include <cstdint>

#include "profiler/core/config.h"

namespace perilune::profiler {

class Thinning {
 public:
  void reset(const Config& config) {
    period_ = config.max_events == 0 ? 0 : config.sample_rate;
    left_ = period_ == 0 ? 0 : 1;
  }
  bool keeps() {
    if (period_ == 1) [[likely]]
      return true;
    if (--left_ != 0) return false;
    left_ = period_;
    return true;
  }

 private:
  std::uint64_t period_ = 0;  // 0 keeps none, as the countdown wraps around.
  std::uint64_t left_ = 0;
};

}  // namespace perilune::profiler
