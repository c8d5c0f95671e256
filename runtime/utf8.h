// The original UTF-8, whose sequences have up to six bytes. Escapes in source, `utf8.char` and
// `lua_pushfstring` all write it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perilune {

inline constexpr std::uint32_t kMaxCodePoint = 0x7FFF'FFFF;
inline constexpr int kMaxUtf8Bytes = 6;

// `buffer` has kMaxUtf8Bytes.
inline std::string_view encode_utf8(std::uint32_t code, char* buffer) {
  if (code < 0x80) {
    buffer[0] = static_cast<char>(code);
    return {buffer, 1};
  }
  // Each continuation byte holds six bits, and takes one from the lead byte.
  int last = 1;
  while (last < kMaxUtf8Bytes - 1 && code >> (5 * last + 6) != 0) ++last;
  for (int at = last; at > 0; --at, code >>= 6)
    buffer[at] = static_cast<char>(0x80 | (code & 0x3F));
  buffer[0] = static_cast<char>(0xFF80 >> last | code);
  return {buffer, static_cast<std::size_t>(last) + 1};
}

}  // namespace perilune
