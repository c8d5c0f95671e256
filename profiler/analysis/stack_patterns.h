// Two ways to boil thousands of long stacks down to a page: keep their ends, or keep the frames
// that say where the user's code came in and where it left.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct PatternFrame {
  FunctionId function = FunctionId::None;
  bool after_gap = false;  // Some stack had more frames before this one.
};

struct StackPattern {
  std::vector<PatternFrame> frames{};  // Outermost first.
  std::int64_t weight = 0;
  std::size_t stacks = 0;
};

inline constexpr std::size_t kDefaultSuffixes = 20;
inline constexpr std::size_t kDefaultHotPaths = 25;

// Stacks merged by their last six frames. The `limit` heaviest, heaviest first.
std::vector<StackPattern> common_suffixes(const Profile& profile, Weight weight, std::size_t limit);

// Each stack condensed to its origin, its first and last own frame, the frame after that, and the
// three innermost other functions that each hold 2% of the profile. A frame is the user's own if
// its label contains one of `own`; with none, if it is script from outside the system's folders.
std::vector<StackPattern> hot_paths(const Profile& profile, Weight weight,
                                    std::span<const std::string> own, std::size_t limit);

// For each function, whether its label contains one of `texts`. The root never does.
std::vector<bool> functions_matching(const Profile& profile, std::span<const std::string> texts);

}  // namespace perilune::profiler
