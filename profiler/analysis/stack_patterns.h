// Two ways to boil thousands of long stacks down to a page: keep their ends, or keep the frames
// that say where the user's code came in and where it left.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profiler/analysis/flat_figures.h"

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
std::vector<StackPattern> common_suffixes(const FlameTree& tree, Weight weight, std::size_t limit);

// Each stack condensed to its origin, its first and last own frame, the frame after that, and the
// three innermost other functions that each hold 2% of the profile. `rows` and `own` are by
// function.
std::vector<StackPattern> hot_paths(const FlameTree& tree, std::span<const FunctionRow> rows,
                                    const std::vector<bool>& own, Weight weight, std::size_t limit);

// For each function, whether it is the user's own: its label contains one of `texts` or, with
// none, it is script from outside the system's folders.
std::vector<bool> own_functions(const Profile& profile, std::span<const std::string> texts);

// For each function, whether its label contains one of `texts`. The root never does.
std::vector<bool> functions_matching(const Profile& profile, std::span<const std::string> texts);

// Whether it is the user's own code: a script outside the system's and LuaRocks' folders.
bool is_own_by_default(const Function& function);

}  // namespace perilune::profiler
