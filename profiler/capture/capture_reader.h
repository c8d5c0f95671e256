// Reads a capture part by part, holding one chunk and one part in memory at a time.
//
// Damage is not an error: the intact chunks are delivered, and `warnings` says what was lost.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/analysis/combining/merge.h"
#include "profiler/analysis/narrowing/stretches.h"
#include "profiler/capture/byte_stream.h"
#include "profiler/capture/chunks.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

// A bound on the memory that a small gzipped file can ask for.
inline constexpr std::size_t kMostRowsInTable = std::size_t{1} << 26;

struct CapturePart {
  Profile profile{};
  Coverage coverage = Coverage::WholeRun;
  bool ended = false;  // False if the file stops inside the part, or its last chunk is damaged.
};

class CaptureReader {
 public:
  explicit CaptureReader(ByteStream& stream);

  // There is none at the end of the input, or if `status` is an error.
  std::optional<CapturePart> next_part();

  // An error if the capture is of a later version.
  [[nodiscard]] const absl::Status& status() const { return chunks_.status(); }
  // These three are for when the last part has been read. A file that is still being written is not
  // closed, and has a warning that says so.
  [[nodiscard]] bool closed() const { return chunks_.closed(); }
  [[nodiscard]] std::vector<std::string> warnings() const;
  // The same, without that one.
  [[nodiscard]] std::vector<std::string> damage() const;

 private:
  void decode_rows(const Chunk& chunk, CapturePart& part);

  ByteStream& stream_;
  ChunkReader chunks_;
  std::optional<Chunk> held_;           // Read already, but of the next part.
  std::shared_ptr<HeapSnapshot> heap_;  // The one that is being read.
  std::uint64_t allowance_;
  std::uint64_t lost_rows_ = 0;
  std::uint64_t invalid_chunks_ = 0;
};

// The sum of a capture's parts, with any warnings among its notes.
absl::StatusOr<Profile> read_capture(ByteStream& stream, const TimeRange& range = {});

}  // namespace perilune::profiler
