// Values as chunks store them. A number of fixed size is little-endian, and any other is LEB128.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace perilune {

// What precedes a stored value. Only a packed table can hold a table.
enum class ConstantTag : std::uint8_t { Nil, False, True, Integer, Float, String, Table };

inline void put_fixed(std::string& out, std::uint64_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) out.push_back(static_cast<char>(value >> (8 * i)));
}

// `Bytes` is a string or a `Room`.
template <typename Bytes>
void put_unsigned(Bytes& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

template <typename Bytes>
void put_zigzag(Bytes& out, std::int64_t value) {
  put_unsigned(out,
               (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63));
}

// Appends at most so many bytes to a string, without a check for each.
class Room {
 public:
  // Of a 32-bit number, or the difference of two.
  static constexpr std::size_t kMostNumberBytes = 5;

  Room(std::string& text, std::size_t most) : text_(text) {
    text.resize(text.size() + most);
    next_ = text.data() + text.size() - most;
  }
  Room(const Room&) = delete;
  ~Room() { text_.resize(static_cast<std::size_t>(next_ - text_.data())); }

  void push_back(char byte) { *next_++ = byte; }

 private:
  std::string& text_;
  char* next_;
};

inline constexpr const char* kMalformed = "malformed chunk";

// Thrown for bytes that can't be read, and caught in `read_chunk`.
struct Refusal {
  std::string reason;
};

class ByteReader {
 public:
  ByteReader(std::string_view bytes, const char* shortage)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()), shortage_(shortage) {}

  std::size_t remaining() const { return static_cast<std::size_t>(end_ - next_); }

  std::string_view take(std::uint64_t size) {
    if (size > remaining()) refuse(shortage_);
    return {std::exchange(next_, next_ + size), size};
  }

  std::uint8_t take_byte() {
    if (next_ == end_) refuse(shortage_);
    return static_cast<std::uint8_t>(*next_++);
  }

  std::uint64_t take_fixed(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) value |= std::uint64_t{take_byte()} << (8 * i);
    return value;
  }

  std::uint64_t take_unsigned() {
    std::uint64_t value = take_byte();
    if (value < 0x80) [[likely]] {
      return value;
    }
    value &= 0x7F;
    for (int shift = 7; shift < 64; shift += 7) {
      const std::uint64_t byte = take_byte();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    refuse(kMalformed);
  }

  std::int64_t take_signed() {
    const std::uint64_t value = take_unsigned();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }

 private:
  [[noreturn, gnu::noinline]] static void refuse(const char* reason) { throw Refusal{reason}; }

  const char* next_;
  const char* end_;
  const char* shortage_;
};

}  // namespace perilune
