// Reads folded stacks, "outer;inner COUNT" on each line, as any tool writes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/capture/byte_stream.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

// The format does not say what it counts. With a `weight` the numbers are taken as that, in
// nanoseconds or bytes; without, they stay plain counts. Remarks on the file go to `warnings`.
absl::StatusOr<Profile> read_folded(ByteStream& stream, std::optional<Weight> weight,
                                    std::vector<std::string>& warnings);

}  // namespace perilune::profiler
