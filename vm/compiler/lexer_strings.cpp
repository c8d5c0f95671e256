// The lexer's quoted strings, escapes and long brackets.
#include <string>

#include "runtime/utf8.h"
#include "vm/compiler/lexer.h"

namespace perilune::compiler {
namespace {

// Zero if `\c` is not an escape of one character.
char escaped_character(int c) {
  switch (c) {
    case 'a': return '\a';
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'v': return '\v';
    case '\\':
    case '"':
    case '\'': return static_cast<char>(c);
    default: return 0;
  }
}

}  // namespace

// Passes a bracket and the `=` signs after it, and the second bracket if there is one.
bool Lexer::take_long_bracket(char bracket, std::size_t& level) {
  ++next_;
  for (level = 0; take('=');) ++level;
  return take(bracket);
}

// Reads on past the closing bracket, and returns the text before it as it stands in the source.
std::string_view Lexer::read_long_text(std::size_t level, std::string_view what) {
  const int first_line = line_;
  if (is_line_break(peek())) skip_line_break();
  const char* const start = next_;
  for (;;) {
    const char* position = next_;
    while (position != end_ && *position != ']' && !is_line_break(*position)) ++position;
    next_ = position;
    if (position == end_) {
      fail_at_end(std::string("unfinished long ").append(what) + " (starting at line " +
                  std::to_string(first_line) + ")");
    }
    if (*position != ']') {
      skip_line_break();
    } else if (std::size_t found = 0; take_long_bracket(']', found)) {
      if (found == level) return {start, static_cast<std::size_t>(position - start)};
      --next_;  // the second bracket may begin the real end
    }
  }
}

Token Lexer::read_bracketed_text(std::size_t level) {
  const std::string_view text = read_long_text(level, "string");
  if (text.find('\r') == std::string_view::npos) {
    symbol_ = symbols_.intern(text);
    return Token::String;
  }
  decoded_.clear();
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    decoded_.push_back(is_line_break(c) ? '\n' : c);
    if (is_line_break(c) && i + 1 < text.size() && is_line_break(text[i + 1]) && text[i + 1] != c) {
      ++i;
    }
  }
  symbol_ = symbols_.intern_copy(decoded_);
  return Token::String;
}

Token Lexer::read_quoted_string() {
  const char quote = *token_start_;
  const char* const first = next_;
  decoded_.clear();
  for (;;) {
    const char* const start = next_;
    const char* position = start;
    while (position != end_ && *position != quote && *position != '\\' &&
           !is_line_break(*position)) {
      ++position;
    }
    next_ = position;
    const std::string_view plain = text_from(start);
    if (start == first && take(quote)) {
      symbol_ = symbols_.intern(plain);
      return Token::String;
    }
    decoded_.append(plain);
    if (take(quote)) {
      symbol_ = symbols_.intern_copy(decoded_);
      return Token::String;
    }
    if (peek() == kNoCharacter) fail_at_end("unfinished string");
    if (peek() != '\\') fail_near("unfinished string", quote + decoded_);
    read_escape();
  }
}

void Lexer::read_escape() {
  const char* const escape = next_++;
  const int c = peek();
  if (const char simple = escaped_character(c)) {
    ++next_;
    decoded_.push_back(simple);
  } else if (is_digit(c)) {
    read_decimal_escape(escape);
  } else if (is_line_break(c)) {
    skip_line_break();
    decoded_.push_back('\n');
  } else if (take('x')) {
    const int high = read_hex_digit(escape);
    decoded_.push_back(static_cast<char>(high * 16 + read_hex_digit(escape)));
  } else if (take('u')) {
    read_unicode_escape(escape);
  } else if (take('z')) {
    while (is_space(peek())) {
      if (is_line_break(peek())) {
        skip_line_break();
      } else {
        ++next_;
      }
    }
  } else if (c != kNoCharacter) {
    fail_in_escape("invalid escape sequence", escape);
  }
}

int Lexer::read_hex_digit(const char* escape) {
  if (!is_hex_digit(peek())) fail_in_escape("hexadecimal digit expected", escape);
  return hex_value(*next_++);
}

void Lexer::read_decimal_escape(const char* escape) {
  int value = 0;
  for (int digits = 0; digits < 3 && is_digit(peek()); ++digits) {
    value = value * 10 + (*next_++ - '0');
  }
  if (value > 0xFF) fail_in_escape("decimal escape too large", escape);
  decoded_.push_back(static_cast<char>(value));
}

void Lexer::read_unicode_escape(const char* escape) {
  if (!take('{')) fail_in_escape("missing '{'", escape);
  std::uint32_t code = 0;
  do {
    if (code > kMaxCodePoint / 16) fail_in_escape("UTF-8 value too large", escape);
    code = code * 16 + read_hex_digit(escape);
  } while (is_hex_digit(peek()));
  if (!take('}')) fail_in_escape("missing '}'", escape);
  char sequence[kMaxUtf8Bytes];
  decoded_.append(encode_utf8(code, sequence));
}

// Shows the string so far, and the escape up to the character that is wrong.
void Lexer::fail_in_escape(std::string_view message, const char* escape) {
  if (peek() != kNoCharacter) ++next_;
  fail_near(message, (*token_start_ + decoded_).append(text_from(escape)));
}

}  // namespace perilune::compiler
