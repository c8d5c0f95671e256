#include "vm/stdlib/string_format.h"

#include <langinfo.h>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "vm/stdlib/string_literal.h"

namespace perilune {
namespace {

// What stands between a '%' and the end of its conversion.
struct Conversion {
  enum Feature : unsigned {
    kLeft = 1,
    kPlus = 2,
    kSpace = 4,
    kAlternate = 8,
    kZeros = 16,
    kPrecision = 32,
    kMalformed = 64,  // which no conversion allows
    kForFloats = kLeft | kPlus | kSpace | kAlternate | kZeros | kPrecision,
  };
  static constexpr std::size_t kLongest = 21;

  std::string_view text;
  unsigned features = 0;
  std::size_t width = 0;
  std::size_t precision = 0;

  char letter() const { return text.back(); }
  bool has(Feature feature) const { return (features & feature) != 0; }
  bool is_bare() const { return text.size() == 1; }
};

unsigned flag_feature(char flag) {
  switch (flag) {
    case '-': return Conversion::kLeft;
    case '+': return Conversion::kPlus;
    case ' ': return Conversion::kSpace;
    case '#': return Conversion::kAlternate;
    case '0': return Conversion::kZeros;
    default: return 0;
  }
}

bool is_decimal_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::size_t take_two_digits(const char*& next) {
  std::size_t value = 0;
  for (int taken = 0; taken < 2 && is_decimal_digit(*next); ++taken)
    value = value * 10 + (*next++ - '0');
  return value;
}

// The format's terminator may serve as the letter.
Conversion read_conversion(const char* start) {
  Conversion conversion;
  const char* next = start;
  if (*next <= '9') {
    for (; flag_feature(*next) != 0; ++next) conversion.features |= flag_feature(*next);
    conversion.width = take_two_digits(next);
    if (*next == '.') {
      conversion.features |= Conversion::kPrecision;
      conversion.precision = take_two_digits(++next);
    }
    for (; flag_feature(*next) != 0 || is_decimal_digit(*next) || *next == '.'; ++next) {
      conversion.features |= Conversion::kMalformed;
    }
  }
  conversion.text = {start, next + 1};
  return conversion;
}

void make_upper_case(char* first, char* last) {
  std::transform(first, last, first, [](char c) { return c >= 'a' ? c - ('a' - 'A') : c; });
}

class Formatter {
 public:
  explicit Formatter(lua_State* L) : state_(L), last_argument_(argument_count(L)), out_(L) {}

  int format(std::string_view format) {
    const char* next = format.data();
    const char* const end = next + format.size();
    while (true) {
      const char* plain = next;
      while (next != end && *next != '%') ++next;
      out_.append({plain, next});
      if (next == end) return out_.finish();
      if (*++next == '%') {
        out_.append(*next++);
        continue;
      }
      ++argument_;
      require_argument(state_, argument_ <= last_argument_, argument_, "no value");
      conversion_ = read_conversion(next);
      convert();
      next += conversion_.text.size();
    }
  }

 private:
  using enum Conversion::Feature;

  // Room for the largest float in "%f" at the greatest precision.
  static constexpr std::size_t kLongestFloat = DBL_MAX_10_EXP + 110;

  void convert() {
    if (conversion_.text.size() > Conversion::kLongest)
      library_error(state_, "invalid format (too long)");
    switch (conversion_.letter()) {
      case 's': return convert_string();
      case 'd':
      case 'i': return convert_signed();
      case 'u': return convert_unsigned(10, kLeft | kZeros | kPrecision);
      case 'o': return convert_unsigned(8, kLeft | kZeros | kPrecision | kAlternate);
      case 'x':
      case 'X': return convert_unsigned(16, kLeft | kZeros | kPrecision | kAlternate);
      case 'f': return convert_float(std::chars_format::fixed);
      case 'e':
      case 'E': return convert_float(std::chars_format::scientific);
      case 'g':
      case 'G': return convert_float(std::chars_format::general);
      case 'a':
      case 'A': allow(kForFloats); return print_float(number_argument(state_, argument_));
      case 'c': return convert_character();
      case 'p': return convert_pointer();
      case 'q':
        if (!conversion_.is_bare()) library_error(state_, "specifier '%%q' cannot have modifiers");
        return append_literal(state_, out_, argument_);
      default: reject("invalid conversion '%%%s' to 'format'");
    }
  }

  [[noreturn]] void reject(const char* complaint) const {
    library_error(state_, complaint,
                  lua_pushlstring(state_, conversion_.text.data(), conversion_.text.size()));
  }

  void allow(unsigned features) const {
    if ((conversion_.features & ~features) != 0) reject("invalid conversion specification: '%%%s'");
  }

  // Pads to the width. `zeros` go between the prefix and the body.
  void append_field(std::string_view prefix, std::size_t zeros, std::string_view body) {
    const std::size_t length = prefix.size() + zeros + body.size();
    const std::size_t spaces = conversion_.width - std::min(conversion_.width, length);
    if (!conversion_.has(kLeft)) out_.append_repeated(' ', spaces);
    if (!prefix.empty()) out_.append(prefix);
    out_.append_repeated('0', zeros);
    out_.append(body);
    if (conversion_.has(kLeft)) out_.append_repeated(' ', spaces);
  }

  // How many zeros the '0' flag adds to a number of this length.
  std::size_t zero_padding(std::size_t length) const {
    if (!conversion_.has(kZeros) || conversion_.has(kLeft)) return 0;
    return conversion_.width - std::min(conversion_.width, length);
  }

  std::string_view sign(bool negative) const {
    if (negative) return "-";
    if (conversion_.has(kPlus)) return "+";
    return conversion_.has(kSpace) ? " " : "";
  }

  void append_integer(std::string_view prefix, std::string_view digits) {
    std::size_t zeros = zero_padding(prefix.size() + digits.size());
    if (conversion_.has(kPrecision)) {
      if (digits == "0") digits = {};
      zeros = conversion_.precision - std::min(conversion_.precision, digits.size());
    }
    if (conversion_.letter() == 'o' && conversion_.has(kAlternate) && digits != "0") {
      zeros = std::max<std::size_t>(zeros, 1);
    }
    append_field(prefix, zeros, digits);
  }

  void convert_signed() {
    const std::int64_t value = integer_argument(state_, argument_);
    if (conversion_.is_bare())
      return out_.commit(format_integer(value, out_.reserve(kMaxNumberText)));
    allow(kLeft | kPlus | kSpace | kZeros | kPrecision);
    char digits[kMaxNumberText];
    const std::string_view text(digits, format_integer(value, digits));
    append_integer(sign(value < 0), text.substr(value < 0 ? 1 : 0));
  }

  void convert_unsigned(int base, unsigned features) {
    const auto value = static_cast<std::uint64_t>(integer_argument(state_, argument_));
    allow(features);
    char digits[kMaxNumberText];
    char* end = std::to_chars(digits, std::end(digits), value, base).ptr;
    if (conversion_.letter() == 'X') make_upper_case(digits, end);
    const char prefix[] = {'0', conversion_.letter()};
    const bool prefixed = base == 16 && value != 0 && conversion_.has(kAlternate);
    append_integer({prefix, prefixed ? sizeof prefix : 0}, {digits, end});
  }

  void convert_float(std::chars_format style) {
    constexpr int kDefaultPrecision = 6;
    const double value = number_argument(state_, argument_);
    allow(kForFloats);
    if (!std::isfinite(value) || conversion_.has(kAlternate) || *nl_langinfo(RADIXCHAR) != '.') {
      return print_float(value);
    }
    const int precision =
        conversion_.has(kPrecision) ? static_cast<int>(conversion_.precision) : kDefaultPrecision;
    char digits[kLongestFloat];
    char* end = std::to_chars(digits, std::end(digits), std::fabs(value), style, precision).ptr;
    if (conversion_.letter() < 'a') make_upper_case(digits, end);
    const std::string_view prefix = sign(std::signbit(value));
    append_field(prefix, zero_padding(prefix.size() + (end - digits)), {digits, end});
  }

  void print_float(double value) {
    char format[Conversion::kLongest + 2] = "%";
    conversion_.text.copy(format + 1, Conversion::kLongest);
    out_.commit(std::snprintf(out_.reserve(kLongestFloat), kLongestFloat, format, value));
  }

  void convert_character() {
    allow(kLeft);
    const auto character = static_cast<char>(integer_argument(state_, argument_));
    append_field({}, 0, {&character, 1});
  }

  void convert_pointer() {
    allow(kLeft);
    const void* address = lua_topointer(state_, argument_);
    if (address == nullptr) return append_field({}, 0, "(null)");
    char digits[kMaxNumberText];
    const auto bits = reinterpret_cast<std::uintptr_t>(address);
    append_field("0x", 0, {digits, std::to_chars(digits, std::end(digits), bits, 16).ptr});
  }

  void convert_string() {
    char digits[kMaxNumberText];
    std::optional<std::string_view> text =
        plain_text_of(state_, stack_slot(state_, argument_), digits);
    if (!text) text = convert_to_text(state_, argument_);
    if (conversion_.is_bare()) return out_.append(*text);
    require_argument(state_, text->find('\0') == text->npos, argument_, "string contains zeros");
    allow(kLeft | kPrecision);
    append_field({}, 0,
                 conversion_.has(kPrecision) ? text->substr(0, conversion_.precision) : *text);
  }

  lua_State* state_;
  int argument_ = 1;
  int last_argument_;
  Conversion conversion_;
  TextBuffer out_;
};

}  // namespace

int string_format(lua_State* L) {
  const std::string_view format = string_argument(L, 1);
  return Formatter(L).format(format);
}

}  // namespace perilune
