// Splits a stream into lines of UTF-8, however an editor or a shell has saved it: with LF, CRLF or
// CR line ends, with a byte-order mark, or as UTF-16.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profiler/capture/byte_stream.h"

namespace perilune::profiler {

class LineReader {
 public:
  // A bound on the memory that a small gzipped file can ask for.
  static constexpr std::size_t kLongestLine = std::size_t{64} << 20;

  explicit LineReader(ByteStream& stream);

  // Whether the start of the input has too many control characters to be text.
  [[nodiscard]] bool looks_binary() const;
  // The start of the text, until a line has been read.
  [[nodiscard]] std::string_view start() const { return text_; }

  // Without its end. Valid until the next call. Of a line that is too long, only a part, which is
  // too long as well.
  std::optional<std::string_view> next();

 private:
  enum class Encoding : std::uint8_t { Bytes, Utf16Little, Utf16Big };

  bool decode_block();

  ByteStream& stream_;
  Encoding encoding_ = Encoding::Bytes;
  std::string text_;
  std::size_t start_ = 0;
  bool after_return_ = false;
};

}  // namespace perilune::profiler
