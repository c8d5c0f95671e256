// Cuts the source of any Lua from 5.1 on into tokens. The source has compiled, so nothing is
// checked.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace perilune::agent {

// The text of a keyword or a symbol as one number. Longer texts are all alike.
struct Spelling {
  constexpr Spelling() = default;
  constexpr explicit Spelling(std::string_view text) {
    if (text.size() > sizeof bytes) return;
    for (const char c : text) bytes = (bytes << 8) | static_cast<unsigned char>(c);
  }
  // NOLINTNEXTLINE(google-explicit-constructor): a literal stands for its spelling.
  consteval Spelling(const char* literal) : Spelling(std::string_view(literal)) {}
  bool operator==(const Spelling&) const = default;

  std::uint64_t bytes = 0;
};

struct Token {
  enum class Kind : unsigned char { Word, String, Number, Symbol };

  Kind kind;
  int line;
  std::string_view text;  // Of a string, what is between its quotes.
  Spelling spelling = kind != Kind::String ? Spelling(text) : Spelling();

  [[nodiscard]] bool is(Spelling other) const { return spelling == other; }
};

std::vector<Token> tokens_of(std::string_view source);

}  // namespace perilune::agent
