#include "profiler/export/line_shares.h"

#include <algorithm>

#include "profiler/analysis/flat_figures.h"

namespace perilune::profiler {

LineShares::LineShares(const Profile& profile)
    : profile_(profile), pools_(profile.functions.size()) {
  const auto add = [&](SourceLine where, const Weights& weights) {
    if (where.function == FunctionId::None) return;
    std::vector<LineShare>& lines = pools_[index_of(where.function)].lines;
    lines.push_back({where.line, lines.empty() ? Weights{} : lines.back().weights});
    lines.back().weights += weights;
  };
  for (const LineRecord& line : profile.lines) add(line.where, weights_of(line));
  for (const AllocationSite& site : profile.sites) add(site.where, weights_of(site));
}

void LineShares::expect(FunctionId function, const Weights& weights) {
  pools_[index_of(function)].expected += weights;
}

std::vector<LineShare> LineShares::deal(FunctionId function, const Weights& weights) {
  Pool& pool = pools_[index_of(function)];
  std::vector<LineShare> shares;
  const auto give = [&](std::uint32_t line, Weight weight, std::int64_t amount) {
    auto share = std::ranges::find(shares, line, &LineShare::line);
    if (share == shares.end()) share = shares.insert(share, {line});
    share->weights[weight] += amount;
    pool.dealt[weight] += amount;
  };
  for (const Weight weight : kAllWeights) {
    const std::int64_t whole = pool.lines.empty() ? 0 : pool.lines.back().weights[weight];
    const std::int64_t goal = pool.dealt[weight] + weights[weight];
    // Where a line's part of the expected total ends.
    const auto end_of = [&](const LineShare& line) {
      return static_cast<std::int64_t>(__int128_t{line.weights[weight]} * pool.expected[weight] /
                                       whole);
    };
    if (whole == 0 && weights[weight] > 0)
      give(profile_.function(function).line, weight, weights[weight]);
    while (pool.dealt[weight] < goal) {
      const auto line = std::ranges::upper_bound(pool.lines, pool.dealt[weight], {}, end_of);
      give(line->line, weight, std::min(goal, end_of(*line)) - pool.dealt[weight]);
    }
  }
  return shares;
}

}  // namespace perilune::profiler
