// Values as chunks store them. A number of fixed size is little-endian, and any other is LEB128.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perilune {

// What precedes a stored value. Only a packed table can hold a table.
enum class ConstantTag : std::uint8_t { Nil, False, True, Integer, Float, String, Table };

inline void put_fixed(std::string& out, std::uint64_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) out.push_back(static_cast<char>(value >> (8 * i)));
}

inline void put_unsigned(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

inline void put_zigzag(std::string& out, std::int64_t value) {
  put_unsigned(out,
               (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63));
}

inline constexpr const char* kMalformed = "malformed chunk";

// Thrown for bytes that can't be read, and caught in `read_chunk`.
struct Refusal {
  std::string reason;
};

class ByteReader {
 public:
  ByteReader(std::string_view bytes, const char* shortage) : rest_(bytes), shortage_(shortage) {}

  std::size_t remaining() const { return rest_.size(); }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Refusal{shortage_};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint8_t take_byte() { return static_cast<std::uint8_t>(take(1).front()); }

  std::uint64_t take_fixed(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) value |= std::uint64_t{take_byte()} << (8 * i);
    return value;
  }

  std::uint64_t take_unsigned() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = take_byte();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    throw Refusal{kMalformed};
  }

  std::int64_t take_signed() {
    const std::uint64_t value = take_unsigned();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }

 private:
  std::string_view rest_;
  const char* shortage_;
};

}  // namespace perilune
