// Reads tokens from a text that is wholly in memory. Names and strings without escapes are never
// copied: their symbols point into the text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vm/compiler/characters.h"
#include "vm/compiler/symbols.h"
#include "vm/compiler/token.h"

namespace perilune::compiler {

class Lexer {
 public:
  // There is no current token until the first `advance`.
  Lexer(std::string_view source, SymbolTable& symbols)
      : next_(source.data()), end_(source.data() + source.size()), symbols_(symbols) {}

  void advance();

  Token token() const { return token_; }
  Symbol* symbol() const { return symbol_; }  // of a Name or String
  std::int64_t integer() const { return integer_; }
  double number() const { return number_; }

  // Where the current token, and the one before it, end.
  int line() const { return line_; }
  int previous_line() const { return previous_line_; }

  // Whether the token after the current one is `=`: the only lookahead that the grammar needs.
  bool assign_follows();

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_near_token(std::string_view message) const;

 private:
  int peek(std::ptrdiff_t ahead = 0) const {
    return end_ - next_ > ahead ? static_cast<unsigned char>(next_[ahead]) : kNoCharacter;
  }
  bool take(char c) {
    if (peek() != c) return false;
    ++next_;
    return true;
  }
  std::string_view text_from(const char* start) const {
    return {start, static_cast<std::size_t>(next_ - start)};
  }

  void skip_blanks();
  void skip_line_break();
  void skip_comment();
  Token read_token();
  Token read_word();
  Token read_numeral();
  Token read_bracket();

  // In lexer_strings.cpp.
  bool take_long_bracket(char bracket, std::size_t& level);
  std::string_view read_long_text(std::size_t level, std::string_view what);
  Token read_bracketed_text(std::size_t level);
  Token read_quoted_string();
  void read_escape();
  int read_hex_digit(const char* escape);
  void read_decimal_escape(const char* escape);
  void read_unicode_escape(const char* escape);
  [[noreturn]] void fail_in_escape(std::string_view message, const char* escape);

  [[noreturn]] void fail_near(std::string_view message, std::string_view text) const;
  [[noreturn]] void fail_at_end(std::string_view message) const;

  const char* next_;
  const char* end_;
  const char* token_start_ = nullptr;
  int line_ = 1;
  int previous_line_ = 1;
  Token token_ = Token::EndOfText;
  Symbol* symbol_ = nullptr;
  std::int64_t integer_ = 0;
  double number_ = 0;
  std::string decoded_;  // the string being read, once it differs from its source
  SymbolTable& symbols_;
};

}  // namespace perilune::compiler
