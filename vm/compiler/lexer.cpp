#include "vm/compiler/lexer.h"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/numerals/numerals.h"
#include "vm/compiler/syntax_error.h"

namespace perilune::compiler {
namespace {

// Any decimal numeral this short fits an integer.
constexpr std::ptrdiff_t kSafeDigits = 18;

// A perfect hash of the keywords.
constexpr std::size_t kKeywordSlots = 128;
constexpr std::size_t keyword_slot(std::string_view word) {
  return (word.front() + word.back() + word.size() * 8) % kKeywordSlots;
}

constexpr auto kKeywordsBySlot = [] {
  std::array<Token, kKeywordSlots> table{};
  table.fill(Token::Name);
  for (std::size_t i = 0; i < kKeywordCount; ++i) {
    table[keyword_slot(kTokenSpellings[i])] = static_cast<Token>(i);
  }
  return table;
}();
static_assert(std::count(kKeywordsBySlot.begin(), kKeywordsBySlot.end(), Token::Name) ==
              kKeywordSlots - kKeywordCount);

}  // namespace

void Lexer::advance() {
  previous_line_ = line_;
  skip_blanks();
  token_start_ = next_;
  token_ = read_token();
}

bool Lexer::assign_follows() {
  const char* const position = next_;
  const int line = line_;
  skip_blanks();
  const bool follows = peek() == '=' && peek(1) != '=';
  next_ = position;
  line_ = line;
  return follows;
}

inline void Lexer::skip_blanks() {
  for (;;) {
    const char* position = next_;
    while (position != end_ && *position == ' ') ++position;
    next_ = position;
    const int c = peek();
    if (c > '-') return;
    if (is_line_break(c)) {
      skip_line_break();
    } else if (is_space(c)) {
      ++next_;
    } else if (c == '-' && peek(1) == '-') {
      skip_comment();
    } else {
      return;
    }
  }
}

// "\r\n" and "\n\r" are one break each.
void Lexer::skip_line_break() {
  const char first = *next_++;
  if (is_line_break(peek()) && peek() != first) ++next_;
  if (++line_ == std::numeric_limits<int>::max()) fail("chunk has too many lines");
}

void Lexer::skip_comment() {
  next_ += 2;
  if (std::size_t level = 0; peek() == '[' && take_long_bracket('[', level)) {
    read_long_text(level, "comment");
    return;
  }
  const std::string_view rest(next_, end_ - next_);
  // Searching a bounded piece at a time keeps a text that has only '\r' breaks linear.
  constexpr std::size_t kPiece = 256;
  for (std::size_t start = 0; start < rest.size(); start += kPiece) {
    const std::string_view piece = rest.substr(start, kPiece);
    const std::size_t feed = piece.find('\n');
    const std::size_t stop = std::min(feed, piece.substr(0, feed).find('\r'));
    if (stop != std::string_view::npos) {
      next_ += start + stop;
      return;
    }
  }
  next_ = end_;
}

inline Token Lexer::read_token() {
  const int c = peek();
  if (is_name_character(c)) return is_digit(c) ? read_numeral() : read_word();
  if (c == kNoCharacter) return Token::EndOfText;
  ++next_;
  switch (c) {
    case '+': return Token::Plus;
    case '-': return Token::Minus;
    case '*': return Token::Star;
    case '%': return Token::Percent;
    case '^': return Token::Caret;
    case '&': return Token::Ampersand;
    case '|': return Token::Bar;
    case '#': return Token::Hash;
    case '(': return Token::OpenParenthesis;
    case ')': return Token::CloseParenthesis;
    case '{': return Token::OpenBrace;
    case '}': return Token::CloseBrace;
    case '[': return read_bracket();
    case ']': return Token::CloseBracket;
    case ';': return Token::Semicolon;
    case ',': return Token::Comma;
    case '/': return take('/') ? Token::DoubleSlash : Token::Slash;
    case '~': return take('=') ? Token::NotEqual : Token::Tilde;
    case '=': return take('=') ? Token::Equal : Token::Assign;
    case ':': return take(':') ? Token::DoubleColon : Token::Colon;
    case '<':
      if (take('<')) return Token::ShiftLeft;
      return take('=') ? Token::LessEqual : Token::Less;
    case '>':
      if (take('>')) return Token::ShiftRight;
      return take('=') ? Token::GreaterEqual : Token::Greater;
    case '.':
      if (take('.')) return take('.') ? Token::Ellipsis : Token::Concat;
      return is_digit(peek()) ? read_numeral() : Token::Dot;
    case '"':
    case '\'': return read_quoted_string();
    default: return Token::Stray;
  }
}

inline Token Lexer::read_word() {
  const char* position = next_ + 1;
  while (position != end_ && is_name_character(static_cast<unsigned char>(*position))) ++position;
  next_ = position;
  const std::string_view word = text_from(token_start_);
  const Token keyword = kKeywordsBySlot[keyword_slot(word)];
  if (keyword != Token::Name && spelling(keyword) == word) return keyword;
  symbol_ = symbols_.intern(word);
  return Token::Name;
}

Token Lexer::read_numeral() {
  next_ = token_start_;
  std::uint64_t digits = 0;
  while (is_digit(peek())) digits = digits * 10 + (*next_++ - '0');
  if (!is_name_character(peek()) && peek() != '.' && next_ - token_start_ <= kSafeDigits) {
    integer_ = static_cast<std::int64_t>(digits);
    return Token::Integer;
  }

  // Take all that could belong to a numeral, and a letter that touches it, and then judge the
  // whole.
  const bool is_hex = text_from(token_start_) == "0" && (take('x') || take('X'));
  for (;;) {
    if ((peek() | ' ') == (is_hex ? 'p' : 'e')) {
      next_ += peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    } else if (is_hex_digit(peek()) || peek() == '.') {
      ++next_;
    } else {
      break;
    }
  }
  if (is_name_character(peek())) ++next_;

  const Numeral numeral = parse_numeral(text_from(token_start_));
  if (const auto* integer = std::get_if<std::int64_t>(&numeral)) {
    integer_ = *integer;
    return Token::Integer;
  }
  if (!std::holds_alternative<double>(numeral)) {
    fail_near("malformed number", text_from(token_start_));
  }
  number_ = std::get<double>(numeral);
  return Token::Float;
}

Token Lexer::read_bracket() {
  if (peek() != '[' && peek() != '=') return Token::OpenBracket;
  next_ = token_start_;
  std::size_t level = 0;
  if (!take_long_bracket('[', level)) {
    fail_near("invalid long string delimiter", text_from(token_start_));
  }
  return read_bracketed_text(level);
}

void Lexer::fail(std::string_view message) const { throw SyntaxError{line_, std::string(message)}; }

void Lexer::fail_near(std::string_view message, std::string_view text) const {
  fail(std::string(message).append(" near '").append(text.substr(0, text.find('\0'))).append("'"));
}

void Lexer::fail_at_end(std::string_view message) const {
  fail(std::string(message).append(" near <eof>"));
}

void Lexer::fail_near_token(std::string_view message) const {
  const std::string_view text = text_from(token_start_);
  if (token_ == Token::EndOfText) fail_at_end(message);
  if (token_ == Token::String) {
    // A string is shown decoded, between its delimiters.
    const std::size_t delimiter = text.front() == '[' ? text.find('[', 1) + 1 : 1;
    fail_near(message, std::string(text.substr(0, delimiter))
                           .append(symbol_->text)
                           .append(text.substr(text.size() - delimiter)));
  }
  const int first = static_cast<unsigned char>(text.front());
  if (first == '\0') fail(message);
  if (!is_printable(first)) fail_near(message, "<\\" + std::to_string(first).append(">"));
  fail_near(message, text);
}

}  // namespace perilune::compiler
