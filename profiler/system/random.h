// Random numbers for sampling, from a linear congruential generator with Knuth's MMIX constants.
// Only its high bits are used, which are good enough for that.
#pragma once

#include <cstdint>

namespace perilune::profiler {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // Above 0 and below 1.
  double fraction() {
    state_ = (state_ * 6364136223846793005U) + 1442695040888963407U;
    return (static_cast<double>(state_ >> 24) + 0.5) * 0x1p-40;
  }

 private:
  std::uint64_t state_;
};

}  // namespace perilune::profiler
