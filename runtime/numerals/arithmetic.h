// Lua's arithmetic where it differs from C++'s. Constant folding and the interpreter both use
// these, so an expression has the same value whenever it is evaluated.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace perilune {

inline std::int64_t wrapping_add(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

inline std::int64_t wrapping_subtract(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

inline std::int64_t wrapping_multiply(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

inline std::int64_t wrapping_negate(std::int64_t a) { return wrapping_subtract(0, a); }

// The divisor is not zero.
inline std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  if (b == -1) [[unlikely]]
    return wrapping_negate(a);  // the smallest integer would trap
  return a / b - static_cast<std::int64_t>(a % b != 0 && (a ^ b) < 0);
}

// The divisor is not zero.
inline std::int64_t floor_modulo(std::int64_t a, std::int64_t b) {
  if (b == -1) [[unlikely]]
    return 0;  // the smallest integer would trap
  const std::int64_t rest = a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

inline double floor_modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  return (rest < 0 && b > 0) || (rest > 0 && b < 0) ? rest + b : rest;
}

// Shifts are logical, and a negative count shifts the other way.
inline std::int64_t shift_left(std::int64_t value, std::int64_t count) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (count >= 0 && count < 64) return static_cast<std::int64_t>(bits << count);
  return count < 0 && count > -64 ? static_cast<std::int64_t>(bits >> -count) : 0;
}

inline std::int64_t shift_right(std::int64_t value, std::int64_t count) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (count >= 0 && count < 64) return static_cast<std::int64_t>(bits >> count);
  return count < 0 && count > -64 ? static_cast<std::int64_t>(bits << -count) : 0;
}

inline double power(double base, double exponent) {
  return exponent == 2 ? base * base : std::pow(base, exponent);
}

// Integers lie in [-kIntegerBound, kIntegerBound).
inline constexpr double kIntegerBound = 0x1p63;

inline std::optional<std::int64_t> exact_integer(double value) {
  const bool in_range = value >= -kIntegerBound && value < kIntegerBound;
  if (!in_range) return std::nullopt;
  const auto integer = static_cast<std::int64_t>(value);
  if (static_cast<double>(integer) != value) return std::nullopt;
  return integer;
}

// Mixed comparisons are by mathematical value. Rounding the integer keeps its order against every
// float except the one it rounds to; that float is whole, so a tie is settled between integers.

inline bool less(std::int64_t a, double b) {
  const auto rounded = static_cast<double>(a);
  if (rounded != b) return rounded < b;
  return b >= kIntegerBound || a < static_cast<std::int64_t>(b);
}

inline bool less_equal(std::int64_t a, double b) {
  const auto rounded = static_cast<double>(a);
  if (rounded != b) return rounded < b;
  return b >= kIntegerBound || a <= static_cast<std::int64_t>(b);
}

inline bool less(double a, std::int64_t b) {
  const auto rounded = static_cast<double>(b);
  if (a != rounded) return a < rounded;
  return a < kIntegerBound && static_cast<std::int64_t>(a) < b;
}

inline bool less_equal(double a, std::int64_t b) {
  const auto rounded = static_cast<double>(b);
  if (a != rounded) return a < rounded;
  return a < kIntegerBound && static_cast<std::int64_t>(a) <= b;
}

}  // namespace perilune
