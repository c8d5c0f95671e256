// What each weight is called, and where a profile keeps it.
#pragma once

#include <array>
#include <string>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct WeightFacts {
  enum class Unit : std::uint8_t { Duration, Bytes, Count };

  std::string_view name;   // As users write it.
  std::string_view title;  // As reports print it.
  std::string_view pprof_name;
  std::string_view callgrind_name;
  Unit unit;
  Figure by_function;
  Figure by_stack;
  bool is_level = false;  // It goes up and down, and so doesn't add up over time.
};

inline const WeightFacts& facts_of(Weight weight) {
  using enum WeightFacts::Unit;
  using F = Figure;
  static constexpr std::array<WeightFacts, kWeightCount> kFacts = {{
      {"time", "wall time", "wall", "WallNs", Duration, F::Time, F::Time},
      {"cpu", "CPU time", "cpu", "CpuNs", Duration, F::CpuTime, F::CpuTime},
      {"calls", "calls", "calls", "Calls", Count, F::Calls, F::CallsByStack},
      {"alloc_bytes", "allocated bytes", "alloc_space", "AllocBytes", Bytes, F::Allocations,
       F::AllocationsByStack},
      {"alloc_count", "allocations", "alloc_objects", "Allocs", Count, F::Allocations,
       F::AllocationsByStack},
      {"live_bytes", "live bytes", "inuse_space", "LiveBytes", Bytes, F::LiveHeap,
       F::LiveHeapByStack, true},
      {"live_count", "live objects", "inuse_objects", "LiveObjects", Count, F::LiveHeap,
       F::LiveHeapByStack, true},
      {"peak_bytes", "bytes at the peak", "peak_space", "PeakBytes", Bytes, F::Peak, F::PeakByStack,
       true},
      {"work", "work", "work", "Work", Count, F::Work, F::WorkByStack},
  }};
  return kFacts[index_of(weight)];
}

inline constexpr std::array<Weight, kWeightCount> kAllWeights = [] {
  std::array<Weight, kWeightCount> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Weight>(i);
  return all;
}();

inline constexpr const char* kWeightList =
    "time, cpu, calls, alloc_bytes, alloc_count, live_bytes, live_count, peak_bytes or work";

}  // namespace perilune::profiler
