#include "agent/names/lexer.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"

namespace perilune::agent {
namespace {

// LuaJIT allows any byte past ASCII in a name.
bool is_word_character(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' ||
         static_cast<signed char>(c) < 0;
}
bool is_digit(char c) { return absl::ascii_isdigit(static_cast<unsigned char>(c)); }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_space(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }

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
    if (is_digit(first)) return Token{Token::Kind::Number, line, take_number()};
    if (is_word_character(first)) {
      return Token{Token::Kind::Word, line, take_within_line(count_while(is_word_character))};
    }
    if (const auto text = take_long_string()) return Token{Token::Kind::String, line, *text};
    if (first == '"' || first == '\'') return Token{Token::Kind::String, line, take_quoted()};
    return Token{Token::Kind::Symbol, line, take_within_line(size_of_symbol())};
  }

 private:
  [[nodiscard]] std::size_t count_while(auto holds) const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_, holds) - rest_.begin());
  }

  [[nodiscard]] std::size_t size_of_symbol() const {
    if (rest_.size() < 2 || (rest_[1] != '.' && rest_[1] != '=' && rest_[1] != ':')) return 1;
    for (const std::string_view symbol : {"...", "..", "==", "~=", "<=", ">=", "::"}) {
      if (rest_.starts_with(symbol)) return symbol.size();
    }
    return 1;
  }

  std::string_view take_within_line(std::size_t size) {
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(text.size());
    return text;
  }

  // A line ends in LF, CR, or one of each in either order.
  std::string_view take(std::size_t size) {
    const std::string_view text = take_within_line(size);
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (!is_line_end(text[at])) continue;
      ++line_;
      if (at + 1 < text.size() && is_line_end(text[at + 1]) && text[at + 1] != text[at]) ++at;
    }
    return text;
  }

  void skip_space_and_comments() {
    for (take(count_while(is_space)); rest_.starts_with("--"); take(count_while(is_space))) {
      take_within_line(2);
      if (!take_long_string())
        take_within_line(count_while([](char c) { return !is_line_end(c); }));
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
    return take_within_line(count_while([](char c) { return is_word_character(c) || c == '.'; }));
  }

  std::string_view rest_;
  int line_ = 1;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  tokens.reserve(source.size() / 6);
  Lexer lexer(source);
  while (const std::optional<Token> token = lexer.next()) tokens.push_back(*token);
  return tokens;
}

}  // namespace perilune::agent
