// Conversions and comparisons of values that involve no metamethod.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/numerals/arithmetic.h"
#include "runtime/numerals/numerals.h"
#include "runtime/string.h"

namespace perilune {

// A number, or nil if the text is not a numeral.
inline Value parse_number(std::string_view text) {
  const Numeral numeral = parse_numeral(text);
  if (const auto* integer = std::get_if<std::int64_t>(&numeral)) return Value::of(*integer);
  if (const auto* number = std::get_if<double>(&numeral)) return Value::of(*number);
  return kNil;
}

// A number, or nil if the value is neither a number nor a string that holds a numeral.
inline Value to_number(const Value& value) {
  if (value.is_number()) return value;
  return value.is_string() ? parse_number(value.string()->view()) : kNil;
}

// Without parsing strings.
inline std::optional<std::int64_t> exact_integer(const Value& value) {
  if (value.is_integer()) return value.integer();
  return value.is_float() ? exact_integer(value.number()) : std::nullopt;
}

// Writes a number into a buffer of kMaxNumberText bytes.
inline std::string_view format_number(const Value& number, char* buffer) {
  return {buffer, number.is_integer() ? format_integer(number.integer(), buffer)
                                      : format_float(number.number(), buffer)};
}

inline bool raw_equal(const Value& a, const Value& b) {
  if (a.tag != b.tag) {
    if (!a.is_number() || !b.is_number()) return false;
    return a.is_integer() ? exact_integer(b.number()) == a.integer()
                          : exact_integer(a.number()) == b.integer();
  }
  if (a.is_float()) return a.number() == b.number();
  if (a.bits == b.bits || a.tag <= Tag::True) return true;
  return a.tag == Tag::LongString && a.string()->view() == b.string()->view();
}

// For two numbers.
inline bool number_less(const Value& a, const Value& b) {
  if (a.is_integer())
    return b.is_integer() ? a.integer() < b.integer() : less(a.integer(), b.number());
  return b.is_float() ? a.number() < b.number() : less(a.number(), b.integer());
}

inline bool number_less_equal(const Value& a, const Value& b) {
  if (a.is_integer()) {
    return b.is_integer() ? a.integer() <= b.integer() : less_equal(a.integer(), b.number());
  }
  return b.is_float() ? a.number() <= b.number() : less_equal(a.number(), b.integer());
}

}  // namespace perilune
