// The fuzz targets: one for each parser that we wrote.
//
// A target takes any bytes and must not crash, leak or break a `require`. The same functions run
// under libFuzzer (scripts/fuzz) and, as a test, over the inputs kept in inputs/NAME/.
#pragma once

#include <source_location>
#include <span>
#include <string_view>

namespace perilune::fuzz {

using Run = void(std::string_view input);

struct Target {
  std::string_view name;
  Run* run;
};

std::span<const Target> all_targets();

// Aborts with `detail` unless the condition holds.
void require(bool condition, std::string_view detail = {},
             std::source_location where = std::source_location::current());

Run run_source;
Run run_chunk;
Run run_pattern;
Run run_format;
Run run_options;
Run run_saved_profile;

}  // namespace perilune::fuzz
