// Cuts the source of any Lua from 5.1 on into tokens. The source has compiled, so nothing is
// checked.
#pragma once

#include <string_view>
#include <vector>

namespace perilune::agent {

struct Token {
  enum class Kind : unsigned char { Word, String, Number, Symbol };

  Kind kind;
  int line;
  std::string_view text;  // Of a string, what is between its quotes.

  [[nodiscard]] bool is(std::string_view other) const {
    return kind != Kind::String && text == other;
  }
};

std::vector<Token> tokens_of(std::string_view source);

}  // namespace perilune::agent
