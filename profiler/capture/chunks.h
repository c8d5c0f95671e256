// The framing of a capture: a file header, then checksummed chunks. docs/formats.md has the layout.
//
// Every chunk starts with a marker and has a checksum of its own header, so after any damage a
// reader finds the next chunk by scanning, and never trusts a damaged length.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "profiler/capture/byte_stream.h"

namespace perilune::profiler {

// Changes only when older readers would misread. New chunk kinds and new trailing fields don't
// need it, as readers skip what they don't know.
inline constexpr std::uint32_t kCaptureVersion = 1;
inline constexpr std::size_t kCaptureHeaderBytes = 16;
inline constexpr std::size_t kLargestChunk = std::size_t{64} << 20;

// Stored in files: never renumber.
enum class ChunkKind : std::uint32_t {
  PartStart = 1,
  PartEnd = 2,
  FileEnd = 3,
  Functions = 4,
  AllocationTypes = 5,
  GcPhases = 6,
  Tasks = 7,
  Workers = 8,
  Nodes = 9,
  Records = 10,
  Edges = 11,
  Lines = 12,
  Sites = 13,
  RecentPauses = 14,
  LongestPauses = 15,
  Metrics = 16,
  SystemMetrics = 17,
  SlowestFrames = 18,
  Notes = 19,
  Sources = 20,
  Frames = 21,
  Events = 22,
  HeapBlock = 23,
  Branches = 24,
  Zones = 25,
  ZoneRuns = 26,
  Waits = 27,
  Outline = 28,
  Last = Outline,
};

std::string capture_header(std::uint32_t version = kCaptureVersion);
void append_chunk(ChunkKind kind, std::string_view payload, std::string& out);

// Whether an input that starts so is a capture, though it may be cut or have one damaged byte.
bool looks_like_capture(std::string_view start);

struct Chunk {
  ChunkKind kind{};
  std::string_view payload{};  // Valid until the next chunk is read.
};

class ChunkReader {
 public:
  // A stream that is past its start must be between two chunks.
  explicit ChunkReader(ByteStream& stream) : stream_(stream), started_(stream.position() > 0) {}

  // The next intact chunk. There is none at the end of the input, or if `status` is an error.
  std::optional<Chunk> next();

  // An error if the capture is of a later version.
  [[nodiscard]] const absl::Status& status() const { return status_; }
  // Bytes passed over so far, not counting a chunk that the end of the input cuts.
  [[nodiscard]] std::uint64_t damaged_bytes() const { return damaged_bytes_; }
  // Whether the input so far ends with the chunk that closes a capture.
  [[nodiscard]] bool closed() const { return closed_; }

 private:
  void read_file_header(std::string_view bytes);
  void pass_over(std::size_t size);

  ByteStream& stream_;
  absl::Status status_;
  std::uint64_t damaged_bytes_ = 0;
  bool started_;
  bool closed_ = false;
};

}  // namespace perilune::profiler
