// Reads a saved profile. What kind it is comes from its content, never from its name.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/analysis/time_range.h"
#include "profiler/capture/byte_source.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

struct InputOptions {
  std::optional<Weight> folded_weight{};  // What folded stacks count, if the user has said.
  TimeRange range{};
  // Called with the bytes read so far and the file's size, or 0 if that is unknown.
  std::function<void(std::uint64_t, std::uint64_t)> progress{};
};

struct Input {
  Profile profile{};
  // Remarks on how the file was written. Lost data is among the profile's notes instead.
  std::vector<std::string> warnings{};
};

absl::StatusOr<Input> read_input(ByteSource source, const InputOptions& options = {});

// "-" is standard input, and a folder is a recording. Messages do not repeat the path.
absl::StatusOr<Input> read_input_file(const std::string& path, const InputOptions& options = {});

}  // namespace perilune::profiler
