#include "profiler/capture/chunks.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"

namespace perilune::profiler {
namespace {

// The first byte and the line end show up a transfer as text.
constexpr std::string_view kFileMagic = "\x89PLCAP\r\n";
constexpr std::string_view kChunkMarker = "\xF1PLC";
// Marker, kind, payload size, payload checksum, header checksum.
constexpr std::size_t kChunkHeaderBytes = 20;

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void append_word(std::uint32_t word, std::string& out) {
  for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(word >> shift);
}

std::uint32_t word_at(std::string_view bytes, std::size_t index) {
  std::uint32_t word = 0;
  for (std::size_t i = 4; i-- > 0;)
    word = word << 8 | static_cast<std::uint8_t>(bytes[(4 * index) + i]);
  return word;
}

bool ends_with_its_checksum(std::string_view header) {
  return checksum(header.substr(0, header.size() - 4)) == word_at(header, (header.size() / 4) - 1);
}

}  // namespace

std::string capture_header(std::uint32_t version) {
  std::string header(kFileMagic);
  append_word(version, header);
  append_word(checksum(header), header);
  return header;
}

void append_chunk(ChunkKind kind, std::string_view payload, std::string& out) {
  out += kChunkMarker;
  append_word(static_cast<std::uint32_t>(kind), out);
  append_word(static_cast<std::uint32_t>(payload.size()), out);
  append_word(checksum(payload), out);
  append_word(checksum(std::string_view(out).substr(out.size() - (kChunkHeaderBytes - 4))), out);
  out += payload;
}

bool looks_like_capture(std::string_view start) {
  if (start.size() < kFileMagic.size()) return !start.empty() && kFileMagic.starts_with(start);
  std::size_t differences = 0;
  for (std::size_t i = 0; i < kFileMagic.size(); ++i)
    differences += start[i] != kFileMagic[i] ? 1 : 0;
  return differences <= 1;
}

std::optional<Chunk> ChunkReader::next() {
  while (status_.ok()) {
    std::string_view bytes = stream_.peek(kChunkHeaderBytes);
    // A header may also follow a chunk, where captures have been concatenated.
    if (bytes.size() >= kCaptureHeaderBytes && (!started_ || bytes.starts_with(kFileMagic))) {
      read_file_header(bytes.substr(0, kCaptureHeaderBytes));
      continue;
    }
    if (bytes.size() < kChunkHeaderBytes) {
      closed_ = closed_ && bytes.empty();
      break;
    }
    const std::size_t size = word_at(bytes, 2);
    if (!bytes.starts_with(kChunkMarker) || size > kLargestChunk ||
        !ends_with_its_checksum(bytes.substr(0, kChunkHeaderBytes))) {
      pass_over(std::min(bytes.find(kChunkMarker[0], 1), bytes.size()));
      continue;
    }
    closed_ = false;
    bytes = stream_.peek(kChunkHeaderBytes + size);
    if (bytes.size() < kChunkHeaderBytes + size) break;
    const Chunk chunk{static_cast<ChunkKind>(word_at(bytes, 1)),
                      bytes.substr(kChunkHeaderBytes, size)};
    if (checksum(chunk.payload) != word_at(bytes, 3)) {
      pass_over(kChunkHeaderBytes + size);
      continue;
    }
    stream_.skip(kChunkHeaderBytes + size);
    closed_ = chunk.kind == ChunkKind::FileEnd;
    return chunk;
  }
  return std::nullopt;
}

void ChunkReader::read_file_header(std::string_view bytes) {
  started_ = true;
  closed_ = false;
  const std::uint32_t version = word_at(bytes, 2);
  // A version that only the checksum of our own header contradicts is a flipped bit.
  const bool flipped = word_at(bytes, 3) == word_at(capture_header(), 3) &&
                       std::has_single_bit(version ^ kCaptureVersion);
  if (version > kCaptureVersion && !flipped) {
    status_ = absl::UnimplementedError(absl::StrCat("the capture has format version ", version,
                                                    ", which is newer than this release reads (",
                                                    kCaptureVersion, "); upgrade Perilune"));
  }
  if (!ends_with_its_checksum(bytes)) return pass_over(bytes.size());
  stream_.skip(bytes.size());
}

void ChunkReader::pass_over(std::size_t size) {
  damaged_bytes_ += size;
  stream_.skip(size);
}

}  // namespace perilune::profiler
