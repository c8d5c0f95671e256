#include "runtime/numerals/numerals.h"

#include <langinfo.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

namespace perilune {
namespace {

// A numeral with another decimal point has to be copied, and stock Lua has room for this much.
constexpr std::size_t kMaxLocalNumeral = 200;
// Larger than any text is long, so a clamped exponent still decides between zero and infinity.
constexpr std::int64_t kExponentClamp = std::int64_t{1} << 48;
constexpr int kSignificantDigits = 14;
// Whole floats below this are printed without an exponent.
constexpr double kPlainFloatLimit = 1e14;

// NOLINTNEXTLINE(concurrency-mt-unsafe): glibc returns a pointer into constant locale data.
char locale_point() { return *nl_langinfo(RADIXCHAR); }

bool is_numeral_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// At least 16 for a character that is no digit in any base used here.
unsigned digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  const int lower = c | ' ';
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

std::string_view take_digits(std::string_view& text, unsigned base) {
  std::size_t count = 0;
  while (count < text.size() && digit_value(text[count]) < base) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Returns whether the sign was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<std::int64_t> parse_integer(std::string_view digits, unsigned base, bool negative) {
  const std::uint64_t limit = (std::uint64_t{1} << 63) - (negative ? 0 : 1);
  std::uint64_t value = 0;
  for (const char c : digits) {
    const unsigned digit = digit_value(c);
    if (digit >= base) return std::nullopt;
    if (base == 10 && value > (limit - digit) / 10) return std::nullopt;
    value = value * base + digit;
  }
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

// Checks the form of an unsigned float, and estimates its exponent.
std::optional<std::int64_t> float_magnitude(std::string_view text, unsigned base) {
  std::string_view whole = take_digits(text, base);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text, base);
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;

  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  const std::size_t zeros = std::min(fraction.find_first_not_of('0'), fraction.size());
  const auto places = static_cast<std::int64_t>(whole.empty() ? 0 - zeros : whole.size());
  const std::int64_t magnitude = places * (base == 16 ? 4 : 1);
  if (text.empty()) return magnitude;

  if ((text.front() | ' ') != (base == 16 ? 'p' : 'e')) return std::nullopt;
  text.remove_prefix(1);
  const bool negative = take_sign(text);
  const std::string_view digits = take_digits(text, 10);
  if (digits.empty() || !text.empty()) return std::nullopt;
  std::int64_t exponent = 0;
  for (const char c : digits) exponent = std::min(exponent * 10 + (c - '0'), kExponentClamp);
  return negative ? magnitude - exponent : magnitude + exponent;
}

std::optional<double> parse_float(std::string_view text, unsigned base) {
  const std::optional<std::int64_t> magnitude = float_magnitude(text, base);
  if (!magnitude) return std::nullopt;
  double value = 0;
  const auto format = base == 16 ? std::chars_format::hex : std::chars_format::general;
  if (std::from_chars(text.data(), text.data() + text.size(), value, format).ec == std::errc{}) {
    return value;
  }
  return *magnitude > 0 ? std::numeric_limits<double>::infinity() : 0.0;
}

std::optional<double> parse_local_float(std::string_view text, unsigned base) {
  const std::size_t point = text.find(locale_point());
  if (point == std::string_view::npos || text.size() > kMaxLocalNumeral) return std::nullopt;
  std::array<char, kMaxLocalNumeral> copy{};
  text.copy(copy.data(), text.size());
  copy[point] = '.';
  return parse_float({copy.data(), text.size()}, base);
}

}  // namespace

Numeral parse_numeral(std::string_view text) {
  while (!text.empty() && is_numeral_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_numeral_space(text.back())) text.remove_suffix(1);
  const bool negative = take_sign(text);
  const unsigned base = text.starts_with("0x") || text.starts_with("0X") ? 16 : 10;
  if (base == 16) text.remove_prefix(2);
  if (text.empty()) return {};

  if (const auto integer = parse_integer(text, base, negative)) return *integer;
  std::optional<double> value = parse_float(text, base);
  if (!value) value = parse_local_float(text, base);
  if (!value) return {};
  return negative ? -*value : *value;
}

std::size_t format_integer(std::int64_t value, char* out) {
  return std::to_chars(out, out + kMaxNumberText, value).ptr - out;
}

std::size_t format_float(double value, char* out) {
  char* end = out;
  const double size = std::fabs(value);
  if (size < kPlainFloatLimit && size == static_cast<double>(static_cast<std::int64_t>(size))) {
    if (std::signbit(value)) *end++ = '-';
    end = std::to_chars(end, out + kMaxNumberText, static_cast<std::int64_t>(size)).ptr;
  } else {
    end = std::to_chars(out, out + kMaxNumberText, value, std::chars_format::general,
                        kSignificantDigits)
              .ptr;
    char* const mark =
        std::find_if(out, end, [](char c) { return c != '-' && digit_value(c) > 9; });
    if (mark != end) {
      if (*mark == '.') *mark = locale_point();
      return end - out;
    }
  }
  *end++ = locale_point();
  *end++ = '0';
  return end - out;
}

}  // namespace perilune
