// The arithmetic and bitwise operators on numbers, as types that handlers are specialised with.
#pragma once

#include <cstdint>

#include "runtime/conversion.h"
#include "runtime/metamethod.h"

namespace perilune {

// What an operator gives for two integers and for two floats.
template <Metamethod kOperator>
struct Operator {
  using enum Metamethod;
  static constexpr bool kIsBitwise =
      kOperator == BitNot || (kOperator >= BitAnd && kOperator <= ShiftRight);
  static constexpr bool kKeepsIntegers = kOperator != Divide && kOperator != Power;

  static bool is_defined_for(std::int64_t right) {
    return (kOperator != Modulo && kOperator != FloorDivide) || right != 0;
  }

  static std::int64_t apply(std::int64_t left, std::int64_t right) {
    switch (kOperator) {
      case Add: return wrapping_add(left, right);
      case Subtract: return wrapping_subtract(left, right);
      case Multiply: return wrapping_multiply(left, right);
      case Modulo: return floor_modulo(left, right);
      case FloorDivide: return floor_divide(left, right);
      case BitAnd: return left & right;
      case BitOr: return left | right;
      case BitXor: return left ^ right;
      case ShiftLeft: return shift_left(left, right);
      case ShiftRight: return shift_right(left, right);
      case Negate: return wrapping_negate(left);
      default: return ~left;
    }
  }

  static double apply(double left, double right) {
    switch (kOperator) {
      case Add: return left + right;
      case Subtract: return left - right;
      case Multiply: return left * right;
      case Modulo: return floor_modulo(left, right);
      case Power: return power(left, right);
      case Divide: return left / right;
      case FloorDivide: return std::floor(left / right);
      default: return -left;
    }
  }

  // Nil if the operands are not numbers that the operator takes.
  static Value apply(const Value& left, const Value& right) {
    if constexpr (kIsBitwise) {
      const auto a = exact_integer(left);
      const auto b = exact_integer(right);
      return a.has_value() && b.has_value() ? Value::of(apply(*a, *b)) : kNil;
    }
    if (kKeepsIntegers && left.is_integer() && right.is_integer()) {
      return is_defined_for(right.integer()) ? Value::of(apply(left.integer(), right.integer()))
                                             : kNil;
    }
    if (!left.is_number() || !right.is_number()) return kNil;
    return Value::of(apply(left.as_float(), right.as_float()));
  }
};

}  // namespace perilune
