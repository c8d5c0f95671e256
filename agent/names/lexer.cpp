#include "agent/names/lexer.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"

namespace perilune::agent {
namespace {

// LuaJIT allows any byte past ASCII in a name.
bool is_word_character(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c < 0;
}
bool is_digit(char c) { return absl::ascii_isdigit(static_cast<unsigned char>(c)); }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : rest_(source) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    if (rest_.starts_with('#')) take(rest_.find('\n'));
  }

  std::optional<Token> next() {
    skip_space_and_comments();
    if (rest_.empty()) return std::nullopt;
    const int line = line_;
    const char first = rest_.front();
    if (const auto text = take_long_string()) return Token{Token::Kind::String, line, *text};
    if (first == '"' || first == '\'') return Token{Token::Kind::String, line, take_quoted()};
    if (is_digit(first)) return Token{Token::Kind::Number, line, take_number()};
    if (is_word_character(first)) {
      const auto* end = std::ranges::find_if_not(rest_, is_word_character);
      return Token{Token::Kind::Word, line, take(static_cast<std::size_t>(end - rest_.begin()))};
    }
    for (const std::string_view symbol : {"...", "..", "==", "~=", "<=", ">=", "::"}) {
      if (rest_.starts_with(symbol)) return Token{Token::Kind::Symbol, line, take(symbol.size())};
    }
    return Token{Token::Kind::Symbol, line, take(1)};
  }

 private:
  // A line ends in LF, CR, or one of each in either order.
  std::string_view take(std::size_t size) {
    const std::string_view text = rest_.substr(0, size);
    for (const char c : text) {
      const bool is_second_of_pair = is_line_end(c) && is_line_end(last_) && c != last_;
      if (is_line_end(c) && !is_second_of_pair) ++line_;
      last_ = is_second_of_pair ? ' ' : c;
    }
    rest_.remove_prefix(text.size());
    return text;
  }

  void skip_space_and_comments() {
    for (take(rest_.find_first_not_of(kSpace)); rest_.starts_with("--");
         take(rest_.find_first_not_of(kSpace))) {
      take(2);
      if (!take_long_string()) take(rest_.find_first_of("\r\n"));
    }
  }

  std::optional<std::string_view> take_long_string() {
    if (!rest_.starts_with('[')) return std::nullopt;
    const std::size_t second = rest_.find_first_not_of('=', 1);
    if (second == std::string_view::npos || rest_[second] != '[') return std::nullopt;
    const std::string closing = "]" + std::string(second - 1, '=') + "]";
    take(closing.size());
    const std::string_view text = take(rest_.find(closing));
    take(closing.size());
    return text;
  }

  std::string_view take_quoted() {
    const char quote = take(1).front();
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
    const std::string_view text = take(end);
    take(1);
    return text;
  }

  // An exponent's sign and digits become tokens of their own, which does no harm.
  std::string_view take_number() {
    const auto* end =
        std::ranges::find_if_not(rest_, [](char c) { return is_word_character(c) || c == '.'; });
    return take(static_cast<std::size_t>(end - rest_.begin()));
  }

  static constexpr std::string_view kSpace = " \t\r\n\f\v";

  std::string_view rest_;
  int line_ = 1;
  char last_ = ' ';
};

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  Lexer lexer(source);
  while (const std::optional<Token> token = lexer.next()) tokens.push_back(*token);
  return tokens;
}

}  // namespace perilune::agent
