#include "vm/compiler/constant_folding.h"

#include <cmath>
#include <optional>

#include "runtime/numerals/arithmetic.h"

namespace perilune::compiler {
namespace {

bool is_number(const Literal& literal) {
  return literal.kind == ExpressionKind::Integer || literal.kind == ExpressionKind::Float;
}

double float_value(const Literal& literal) {
  return literal.kind == ExpressionKind::Float ? literal.number
                                               : static_cast<double>(literal.integer);
}

std::optional<std::int64_t> integer_value(const Literal& literal) {
  if (literal.kind == ExpressionKind::Integer) return literal.integer;
  return exact_integer(literal.number);
}

bool fold_to_integer(Literal& literal, std::int64_t value) {
  literal.kind = ExpressionKind::Integer;
  literal.integer = value;
  return true;
}

bool fold_to_float(Literal& literal, double value) {
  if (value == 0 || std::isnan(value)) return false;
  literal.kind = ExpressionKind::Float;
  literal.number = value;
  return true;
}

std::int64_t integer_result(Opcode op, std::int64_t a, std::int64_t b) {
  switch (op) {
    case Opcode::Add: return wrapping_add(a, b);
    case Opcode::Subtract: return wrapping_subtract(a, b);
    case Opcode::Multiply: return wrapping_multiply(a, b);
    case Opcode::Modulo: return floor_modulo(a, b);
    case Opcode::FloorDivide: return floor_divide(a, b);
    case Opcode::BitAnd: return a & b;
    case Opcode::BitOr: return a | b;
    case Opcode::BitXor: return a ^ b;
    case Opcode::ShiftLeft: return shift_left(a, b);
    default: return shift_right(a, b);
  }
}

double float_result(Opcode op, double a, double b) {
  switch (op) {
    case Opcode::Add: return a + b;
    case Opcode::Subtract: return a - b;
    case Opcode::Multiply: return a * b;
    case Opcode::Modulo: return floor_modulo(a, b);
    case Opcode::Power: return power(a, b);
    case Opcode::Divide: return a / b;
    default: return std::floor(a / b);
  }
}

}  // namespace

bool fold_unary(Opcode op, Literal& operand) {
  if (op == Opcode::Not) {
    operand.kind = operand.is_false_literal() ? ExpressionKind::True : ExpressionKind::False;
    return true;
  }
  if (op == Opcode::Length || !is_number(operand)) return false;
  if (op == Opcode::BitNot) {
    const auto value = integer_value(operand);
    return value && fold_to_integer(operand, ~*value);
  }
  if (operand.kind == ExpressionKind::Float) return fold_to_float(operand, -operand.number);
  return fold_to_integer(operand, wrapping_negate(operand.integer));
}

bool fold_arithmetic(Opcode op, Literal& left, const Literal& right) {
  if (!is_number(left) || !is_number(right)) return false;
  if (op >= Opcode::BitAnd) {
    const auto a = integer_value(left);
    const auto b = integer_value(right);
    return a && b && fold_to_integer(left, integer_result(op, *a, *b));
  }
  const bool divides = op == Opcode::Modulo || op == Opcode::Divide || op == Opcode::FloorDivide;
  if (divides && float_value(right) == 0) return false;
  if (left.kind == ExpressionKind::Integer && right.kind == ExpressionKind::Integer &&
      op != Opcode::Power && op != Opcode::Divide) {
    return fold_to_integer(left, integer_result(op, left.integer, right.integer));
  }
  return fold_to_float(left, float_result(op, float_value(left), float_value(right)));
}

}  // namespace perilune::compiler
