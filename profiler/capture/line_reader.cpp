#include "profiler/capture/line_reader.h"

#include <algorithm>
#include <utility>

namespace perilune::profiler {
namespace {

constexpr std::size_t kSniffedBytes = 4096;

void append_utf8(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  out += static_cast<char>(0xFF80U >> trailing | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

// Returns how many bytes it used: not a last odd one, nor half of a pair that may yet be completed.
std::size_t decode_utf16(std::string_view bytes, bool big_endian, std::string& out) {
  const auto unit_at = [&](std::size_t i) -> char32_t {
    const auto first = static_cast<std::uint8_t>(bytes[i]);
    const auto second = static_cast<std::uint8_t>(bytes[i + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::size_t used = 0;
  for (; used + 2 <= bytes.size(); used += 2) {
    char32_t code = unit_at(used);
    if ((code & 0xFC00) == 0xD800) {
      if (used + 4 > bytes.size()) break;
      if ((unit_at(used + 2) & 0xFC00) == 0xDC00) {
        used += 2;
        code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(used) & 0x3FF));
      }
    }
    append_utf8(code >= 0xD800 && code <= 0xDFFF ? 0xFFFD : code, out);
  }
  return used;
}

}  // namespace

LineReader::LineReader(ByteStream& stream) : stream_(stream) {
  const std::string_view start = stream.peek(kSniffedBytes);
  // Without a mark, two ASCII characters in UTF-16 still give it away.
  const auto zero_at = [&](std::size_t i) {
    return start.size() >= 4 && start[i] == 0 && start[i + 2] == 0 && start[1 - i] != 0;
  };
  if (start.starts_with("\xFF\xFE") || zero_at(1)) encoding_ = Encoding::Utf16Little;
  if (start.starts_with("\xFE\xFF") || zero_at(0)) encoding_ = Encoding::Utf16Big;
  decode_block();
}

bool LineReader::looks_binary() const {
  const std::string_view sniffed = start().substr(0, kSniffedBytes);
  const auto controls = std::ranges::count_if(sniffed, [](unsigned char byte) {
    return byte < '\t' || (byte > '\r' && byte < ' ' && byte != '\x1a' && byte != '\x1b');
  });
  // A tenth of random bytes are such; a stray one in a name is not enough.
  return controls > 1 && static_cast<std::size_t>(controls) * 25 > sniffed.size();
}

std::optional<std::string_view> LineReader::next() {
  const auto is_line_end = [](char byte) { return byte == '\n' || byte == '\r'; };
  std::size_t length = 0;
  while (true) {
    const std::string_view rest = std::string_view(text_).substr(start_);
    if (!rest.empty() && std::exchange(after_return_, false) && rest.front() == '\n') {
      ++start_;
      continue;
    }
    length = static_cast<std::size_t>(std::find_if(rest.begin() + length, rest.end(), is_line_end) -
                                      rest.begin());
    // Three bytes may be a byte-order mark.
    if (length < rest.size() || length > kLongestLine + 3 || !decode_block()) break;
  }
  if (start_ == text_.size()) return std::nullopt;
  std::string_view line = std::string_view(text_).substr(start_, length);
  start_ += length;
  if (start_ < text_.size()) after_return_ = text_[start_++] == '\r';
  // Concatenated files have marks in the middle too.
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

bool LineReader::decode_block() {
  text_.erase(0, std::exchange(start_, 0));
  const std::string_view bytes = stream_.peek(4);
  std::size_t used = bytes.size();
  if (encoding_ == Encoding::Bytes) {
    text_ += bytes;
  } else {
    used = decode_utf16(bytes, encoding_ == Encoding::Utf16Big, text_);
  }
  stream_.skip(used);
  return used > 0;
}

}  // namespace perilune::profiler
