// How far a sampled figure may be off. A margin holds in 19 runs of 20.
#pragma once

#include <cstdint>

#include "profiler/core/profile.h"

namespace perilune::profiler {

// Fewer can't say where the time went.
inline constexpr std::uint64_t kFewestSamples = 10;

// How much of the weight one sample stands for; 0 unless the weight is sampled by ticks.
double amount_of_sample(const Profile& profile, Weight weight);
// That of a share near a half, where it is largest; 0 unless the weight is sampled.
double margin_of_shares(const Profile& profile, Weight weight);
// Whether chance alone could explain the change. The other two are each side's `amount_of_sample`.
bool is_within_margin(std::int64_t before, std::int64_t after, double base_sample, double sample);

}  // namespace perilune::profiler
