// What a reader asks of a view or an export.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profiler/core/mode.h"

namespace perilune::profiler {

struct Profile;

struct ReportOptions {
  Weight weight = Weight::Time;
  std::size_t max_stacks = 20000;  // Nodes in an exported tree; 0 keeps all.
  std::size_t top = 0;             // Rows in a view; 0 leaves it to the view.
  double percent_limit = 5;        // The `tree` view leaves out what is lighter.
  std::vector<std::string> own{};  // Parts of the labels of the user's own code.
  // Set for a diff, and aligned with the profile by `align_for_diff`.
  const Profile* base = nullptr;

  [[nodiscard]] std::size_t rows_or(std::size_t usual) const { return top == 0 ? usual : top; }
};

}  // namespace perilune::profiler
