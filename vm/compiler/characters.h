// Lua's classes of source characters, which no locale changes.
#pragma once

#include <array>

namespace perilune::compiler {

// What the lexer reads past the end of the text. Every function here accepts it.
inline constexpr int kNoCharacter = 256;

constexpr bool is_digit(int c) { return c >= '0' && c <= '9'; }
constexpr bool is_line_break(int c) { return c == '\n' || c == '\r'; }
constexpr bool is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_printable(int c) { return c >= ' ' && c <= '~'; }
constexpr bool is_hex_digit(int c) { return is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'f'); }
constexpr int hex_value(int c) { return is_digit(c) ? c - '0' : (c | ' ') - 'a' + 10; }

inline constexpr auto kNameCharacters = [] {
  std::array<bool, kNoCharacter + 1> table{};
  for (int c = 0; c < kNoCharacter; ++c) {
    table[c] = is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
  }
  return table;
}();

constexpr bool is_name_character(int c) { return kNameCharacters[c]; }

}  // namespace perilune::compiler
