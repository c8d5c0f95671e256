// The hash of a string's bytes, inline for the string table.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace perilune {

template <typename Word>
Word load_word(const char* at) {
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// Both halves of a 128-bit product, folded: every input bit reaches every output bit.
inline std::uint64_t fold_product(std::uint64_t a, std::uint64_t b) {
  __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// Reads sixteen bytes at a time, and the tail as two words that may overlap. Never zero.
inline std::uint32_t hash_bytes(std::string_view text, std::uint32_t seed) {
  // The fractions of the golden ratio and of pi: any dense, unrelated bit patterns would do.
  constexpr std::uint64_t kLeft = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t kRight = 0x243f6a8885a308d3;
  const char* at = text.data();
  const char* const end = at + text.size();
  std::uint64_t state = kRight + (seed + text.size()) * kLeft;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  if (text.size() >= 8) {
    for (; end - at > 16; at += 16) {
      state = fold_product(load_word<std::uint64_t>(at) ^ kLeft,
                           load_word<std::uint64_t>(at + 8) ^ state);
    }
    if (end - at > 8) first = load_word<std::uint64_t>(at);
    last = load_word<std::uint64_t>(end - 8);
  } else if (text.size() >= 4) {
    first = load_word<std::uint32_t>(at);
    last = load_word<std::uint32_t>(end - 4);
  } else if (!text.empty()) {
    first = load_word<std::uint8_t>(at) | load_word<std::uint8_t>(at + text.size() / 2) << 8;
    last = load_word<std::uint8_t>(end - 1);
  }
  const std::uint64_t mixed = fold_product(first ^ kLeft, last ^ state) * kLeft;
  return static_cast<std::uint32_t>(mixed >> 32) | 0x8000'0000;
}

}  // namespace perilune
