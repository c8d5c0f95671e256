// The kinds of token, and how each is spelled.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace perilune::compiler {

// clang-format off
enum class Token : std::uint8_t {
  And, Break, Do, Else, ElseIf, End, False, For, Function, Goto, If, In, Local, Nil, Not, Or,
  Repeat, Return, Then, True, Until, While,
  Plus, Minus, Star, Percent, Caret, Slash, DoubleSlash, Ampersand, Bar, Tilde, ShiftLeft,
  ShiftRight, Concat, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  Hash, Assign, OpenParenthesis, CloseParenthesis, OpenBrace, CloseBrace, OpenBracket, CloseBracket,
  Semicolon, Colon, DoubleColon, Comma, Dot, Ellipsis,
  Name, String, Integer, Float, EndOfText, Stray,
};

inline constexpr auto kTokenSpellings = std::to_array<std::string_view>({
  "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
  "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
  "+", "-", "*", "%", "^", "/", "//", "&", "|", "~", "<<",
  ">>", "..", "==", "~=", "<", "<=", ">", ">=",
  "#", "=", "(", ")", "{", "}", "[", "]",
  ";", ":", "::", ",", ".", "...",
  "<name>", "<string>", "<integer>", "<number>", "<eof>", "<stray>",
});
// clang-format on

inline constexpr std::size_t kKeywordCount = static_cast<std::size_t>(Token::While) + 1;
inline constexpr std::size_t kTokenCount = static_cast<std::size_t>(Token::Stray) + 1;
static_assert(kTokenSpellings.size() == kTokenCount);

constexpr std::string_view spelling(Token token) {
  return kTokenSpellings[static_cast<std::size_t>(token)];
}

}  // namespace perilune::compiler
