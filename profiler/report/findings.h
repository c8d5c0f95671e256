// Findings: the known faults that a profile shows signs of, each with its line and its remedy.
//
// A false alarm costs more than a missed one. So a rule asks for the figures that the fault would
// cause and, where the source can be read, for the code that would cause them.
#pragma once

#include <string>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct Finding {
  std::string_view kind{};
  SourceLine where{};
  double share = 0;  // Of the time, or of the memory.
  std::string message{};
};

inline constexpr double kLeastFindingShare = 0.05;
inline constexpr std::size_t kTopFindings = 3;

// Largest first.
std::vector<Finding> findings_of(const Profile& profile);

}  // namespace perilune::profiler
