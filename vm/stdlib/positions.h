// Positions in a string: 1 is the first byte, and -1 the last.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace perilune {

// Counted from the start. A position before the string gives 0, and one after it is kept.
inline std::int64_t absolute_position(std::int64_t position, std::string_view text) {
  if (position >= 0) return position;
  return std::max<std::int64_t>(position + std::ssize(text) + 1, 0);
}

// How many bytes come before the position where a search starts. It may exceed the length.
inline std::size_t start_offset(std::int64_t position, std::string_view text) {
  return static_cast<std::size_t>(std::max<std::int64_t>(absolute_position(position, text), 1) - 1);
}

// The bytes from `first` to `last` that exist.
inline std::string_view slice(std::string_view text, std::int64_t first, std::int64_t last) {
  const std::size_t begin = start_offset(first, text);
  const std::size_t end = std::min<std::size_t>(absolute_position(last, text), text.size());
  return begin < end ? std::string_view(text.data() + begin, end - begin) : text.substr(0, 0);
}

}  // namespace perilune
