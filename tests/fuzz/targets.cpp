#include "tests/fuzz/targets.h"

#include <cstdio>
#include <cstdlib>

namespace perilune::fuzz {

std::span<const Target> all_targets() {
  // The last two differ in their inputs, and in how the fuzzer changes them.
  static constexpr Target kTargets[] = {
      {"source", run_source},        {"chunk", run_chunk},     {"pattern", run_pattern},
      {"format", run_format},        {"options", run_options}, {"capture", run_saved_profile},
      {"folded", run_saved_profile},
  };
  return kTargets;
}

void require(bool condition, std::string_view detail, std::source_location where) {
  if (condition) return;
  std::fprintf(stderr, "%s:%u: requirement failed: %.*s\n", where.file_name(), where.line(),
               static_cast<int>(detail.size()), detail.data());
  std::abort();
}

}  // namespace perilune::fuzz
