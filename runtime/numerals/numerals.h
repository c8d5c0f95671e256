// Conversions between numbers and text, by Lua's rules. The lexer and the VM share them, so a
// numeral means the same in source code and in `tonumber`. None of them allocates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

namespace perilune {

// std::monostate: the text is not a numeral.
using Numeral = std::variant<std::monostate, std::int64_t, double>;

// Accepts surrounding spaces, a sign, and either '.' or the locale's decimal point. A hexadecimal
// integer wraps around, and a decimal one that doesn't fit becomes a float.
Numeral parse_numeral(std::string_view text);

inline constexpr std::size_t kMaxNumberText = 48;

// These write what `tostring` gives into a buffer of kMaxNumberText bytes, with no terminator, and
// return its length.
std::size_t format_integer(std::int64_t value, char* out);
std::size_t format_float(double value, char* out);

}  // namespace perilune
