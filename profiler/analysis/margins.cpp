#include "profiler/analysis/margins.h"

#include <algorithm>
#include <cmath>

#include "profiler/analysis/flat_figures.h"

namespace perilune::profiler {
namespace {

constexpr double kDeviations = 1.96;

}  // namespace

double amount_of_sample(const Profile& profile, Weight weight) {
  if (!profile.mode || accuracy_by_function(profile.figures, weight) != Accuracy::Sampled) return 0;
  return static_cast<double>(profile.wall_time_ns) /
         static_cast<double>(std::max<std::uint64_t>(profile.samples, 1));
}

double margin_of_shares(const Profile& profile, Weight weight) {
  const auto whole = static_cast<double>(std::max<std::int64_t>(total_weight(profile, weight), 1));
  return std::min(kDeviations * 0.5 * std::sqrt(amount_of_sample(profile, weight) / whole), 1.0);
}

bool is_within_margin(std::int64_t before, std::int64_t after, double base_sample, double sample) {
  const double variance =
      (static_cast<double>(before) * base_sample) + (static_cast<double>(after) * sample);
  return before != after &&
         static_cast<double>(std::abs(after - before)) < kDeviations * std::sqrt(variance);
}

}  // namespace perilune::profiler
