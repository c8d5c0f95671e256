#include "profiler/capture/capture_reader.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "profiler/capture/part_sum.h"
#include "profiler/capture/repair.h"
#include "profiler/capture/row_decoder.h"
#include "profiler/heap/snapshot.h"

namespace perilune::profiler {
namespace {

constexpr std::uint64_t kAnyNumber = std::numeric_limits<std::uint64_t>::max();

bool belongs_to_a_part(ChunkKind kind) {
  return kind != ChunkKind::FileEnd && kind >= ChunkKind::PartStart && kind <= ChunkKind::Last;
}

// Other rows refer to these by position, so a lost one must leave a gap.
bool is_indexed(ChunkKind kind) {
  return kind <= ChunkKind::Nodes || kind == ChunkKind::Metrics || kind == ChunkKind::SystemMetrics;
}

}  // namespace

CaptureReader::CaptureReader(ByteStream& stream)
    : stream_(stream), chunks_(stream), allowance_(kLargestTotal) {}

std::optional<CapturePart> CaptureReader::next_part() {
  std::optional<CapturePart> part;
  std::uint64_t part_number = 0;
  const std::uint64_t lost_before = lost_rows_;
  heap_ = nullptr;
  while (!(part && part->ended)) {
    const std::optional<Chunk> chunk = held_ ? std::exchange(held_, {}) : chunks_.next();
    if (!chunk) break;
    if (!belongs_to_a_part(chunk->kind)) continue;
    const std::uint64_t number = RowDecoder(chunk->payload, allowance_).get_varint(kAnyNumber);
    if (part && (number != part_number || chunk->kind == ChunkKind::PartStart)) {
      held_ = chunk;
      break;
    }
    if (!part) {
      for_each_table(part.emplace().profile, [](ChunkKind, auto& rows) { rows.clear(); });
      part_number = number;
    }
    decode_rows(*chunk, *part);
  }
  if (!part || !status().ok()) return std::nullopt;
  if (repair(part->profile) || lost_rows_ > lost_before) part->profile = compacted(part->profile);
  return part;
}

void CaptureReader::decode_rows(const Chunk& chunk, CapturePart& part) {
  RowDecoder decoder(chunk.payload, allowance_);
  decoder.get_varint(kAnyNumber);
  const std::size_t first_row = decoder.get_varint(kMostRowsInTable);
  bool valid = true;
  if (chunk.kind == ChunkKind::HeapBlock) {
    if (first_row == 0) part.profile.heaps.push_back(heap_ = std::make_shared<HeapSnapshot>());
    // Each block builds on those before it, so a snapshot ends at its first gap.
    if (heap_ && first_row != heap_->blocks.size()) heap_ = nullptr;
    if (heap_) heap_->blocks.emplace_back(decoder.rest());
  }
  if (chunk.kind == ChunkKind::PartStart || chunk.kind == ChunkKind::PartEnd) {
    RunRow<Profile> row{part.profile};
    // Captures that don't name their VM are from before there was another.
    part.profile.vm = "Perilune";
    decoder.get_row(row);
    if (!part.profile.mode && part.profile.program.empty()) part.profile.vm.clear();
    part.coverage = std::min(row.coverage, Coverage::Increment);
    part.ended = chunk.kind == ChunkKind::PartEnd;
  }
  for_each_table(part.profile, [&](ChunkKind kind, auto& rows) {
    if (kind != chunk.kind) return;
    if (is_indexed(kind) && first_row != rows.size()) {
      // Each lost row took at least a byte, which bounds the gap that a file can claim.
      valid = first_row > rows.size() &&
              first_row - rows.size() <= chunks_.damaged_bytes() - lost_rows_;
      if (!valid) return;
      lost_rows_ += first_row - rows.size();
      rows.resize(first_row);
    }
    while (!decoder.at_end() && rows.size() < kMostRowsInTable)
      decoder.get_row(rows.emplace_back());
    if (decoder.failed() && !rows.empty()) rows.pop_back();
    valid = decoder.at_end();
  });
  if (!valid || decoder.failed()) ++invalid_chunks_;
}

std::vector<std::string> CaptureReader::damage() const {
  std::vector<std::string> warnings;
  if (!stream_.fault().empty())
    warnings.push_back("some of the file cannot be read: " + stream_.fault());
  if (chunks_.damaged_bytes() > 0) {
    warnings.push_back(absl::StrCat("the capture is damaged: skipped ", chunks_.damaged_bytes(),
                                    " bytes that fail their checksum, and read the intact chunks"));
  }
  if (invalid_chunks_ > 0) {
    warnings.push_back(
        absl::StrCat("the capture is damaged: skipped rows that are invalid or past "
                     "the format's limits in ",
                     invalid_chunks_, " of its chunks"));
  }
  return warnings;
}

std::vector<std::string> CaptureReader::warnings() const {
  std::vector<std::string> warnings = damage();
  if (!closed()) {
    warnings.emplace_back(
        "the capture is truncated, or still being written: read its whole chunks");
  }
  return warnings;
}

absl::StatusOr<Profile> read_capture(ByteStream& stream, const TimeRange& range) {
  CaptureReader reader(stream);
  absl::StatusOr<Profile> sum = sum_parts([&] { return reader.next_part(); }, range);
  if (!reader.status().ok()) return reader.status();
  if (!sum.ok()) return sum;
  for (std::string& warning : reader.warnings()) {
    sum->is_incomplete = true;
    sum->notes.push_back({.warning = true, .text = std::move(warning)});
  }
  return sum;
}

}  // namespace perilune::profiler
