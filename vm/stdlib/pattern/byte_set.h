// A set of bytes, as a bitmap.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace perilune {

class ByteSet {
 public:
  static constexpr int kNoByte = -1;

  static constexpr ByteSet all() { return ~ByteSet(); }
  static constexpr ByteSet of(std::string_view bytes) {
    ByteSet set;
    for (const char byte : bytes) set.add(byte);
    return set;
  }

  constexpr void add(unsigned char byte) { words_[byte / 64] |= std::uint64_t{1} << byte % 64; }
  // Nothing if `last` is less than `first`.
  constexpr void add_range(int first, int last) {
    for (; first <= last; first = (first | 63) + 1) {
      const int top = std::min(last, first | 63) % 64;
      words_[first / 64] |= ~std::uint64_t{0} << first % 64 & ~std::uint64_t{0} >> (63 - top);
    }
  }
  constexpr bool contains(unsigned char byte) const {
    return (words_[byte / 64] >> byte % 64 & 1) != 0;
  }

  constexpr ByteSet operator~() const {
    ByteSet rest;
    for (int word = 0; word < kWords; ++word) rest.words_[word] = ~words_[word];
    return rest;
  }
  constexpr ByteSet& operator|=(const ByteSet& other) {
    for (int word = 0; word < kWords; ++word) words_[word] |= other.words_[word];
    return *this;
  }

  constexpr bool meets(const ByteSet& other) const {
    std::uint64_t common = 0;
    for (int word = 0; word < kWords; ++word) common |= words_[word] & other.words_[word];
    return common != 0;
  }
  constexpr bool is_full() const { return words_ == all().words_; }

  // The member of a set of one, or else kNoByte.
  constexpr int only_member() const {
    int member = kNoByte;
    for (int word = 0; word < kWords; ++word) {
      const std::uint64_t bits = words_[word];
      if (bits == 0) continue;
      if (member != kNoByte || (bits & (bits - 1)) != 0) return kNoByte;
      member = word * 64 + std::countr_zero(bits);
    }
    return member;
  }

 private:
  static constexpr int kWords = 4;

  std::array<std::uint64_t, kWords> words_{};
};

}  // namespace perilune
