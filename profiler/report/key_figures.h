// The handful of figures that head the summary and the page.
#pragma once

#include <string>
#include <vector>

#include "profiler/core/profile.h"

namespace perilune::profiler {

struct KeyFigure {
  std::string title;
  std::string value;
  std::string detail{};
};

// Only those that the profile knows.
std::vector<KeyFigure> key_figures(const Profile& profile);

// "app.lua", or a stand-in if the profile does not say what ran.
std::string profile_title(const Profile& profile);

// "mode count, 1,204 samples at 999 Hz"
std::string profile_method(const Profile& profile);

}  // namespace perilune::profiler
