// Deals a function's cost out to its lines, for formats that want a line with every cost.
//
// A profile knows cost by stack and cost by line, but not by both at once. Dealing makes up a
// pairing in which both sums are right, and splits as few stacks as it can.
#pragma once

#include <cstdint>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct LineShare {
  std::uint32_t line = 0;
  Weights weights{};
};

class LineShares {
 public:
  explicit LineShares(const Profile& profile);

  // Everything that will be dealt must be announced first.
  void expect(FunctionId function, const Weights& weights);
  // The shares add up to `weights`. Without figures by line, all is at the function's first line.
  std::vector<LineShare> deal(FunctionId function, const Weights& weights);

 private:
  struct Pool {
    std::vector<LineShare> lines;  // Running sums.
    Weights expected{};
    Weights dealt{};
  };

  const Profile& profile_;
  std::vector<Pool> pools_;
};

}  // namespace perilune::profiler
