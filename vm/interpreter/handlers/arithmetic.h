// Ops for the arithmetic and bitwise operators.
#pragma once

#include "vm/interpreter/arithmetic.h"
#include "vm/interpreter/handlers/metamethods.h"

namespace perilune::ops {

template <Metamethod kOperator, typename Left, typename Right>
PERILUNE_SLOW_PATH arithmetic_on_any_numbers(Vm& vm, Instruction* pc, Value* base) {
  const Value& left = Left::at(pc, base);
  const Value& right = Right::at(pc, base);
  using Rules = Operator<kOperator>;
  if (!left.is_number() || !right.is_number()) PERILUNE_GOTO(operate_by_metamethod);
  if constexpr (Rules::kIsBitwise) {
    const std::optional<std::int64_t> a = exact_integer(left);
    const std::optional<std::int64_t> b = exact_integer(right);
    if (!a.has_value() || !b.has_value()) PERILUNE_GOTO(general);
    RegisterA::at(pc, base) = Value::of(Rules::apply(*a, *b));
  } else {
    if (Rules::kKeepsIntegers && left.is_integer() && right.is_integer()) PERILUNE_GOTO(general);
    RegisterA::at(pc, base) = Value::of(Rules::apply(left.as_float(), right.as_float()));
  }
  PERILUNE_NEXT(Dispatch);
}

// A unary operator has the same operand twice.
template <Metamethod kOperator, typename Left, typename Right>
struct Arithmetic {
  using Rules = Operator<kOperator>;
  // The others call the C library.
  static constexpr bool kFloatsAreQuick = kOperator <= Metamethod::Multiply ||
                                          kOperator == Metamethod::Divide ||
                                          kOperator == Metamethod::Negate;

  PERILUNE_OP {
    const Value& left = Left::at(pc, base);
    const Value& right = Right::at(pc, base);
    if constexpr (Rules::kKeepsIntegers) {
      if (left.is_integer() && right.is_integer() && Rules::is_defined_for(right.integer()))
          [[likely]] {
        RegisterA::at(pc, base) = Value::of(Rules::apply(left.integer(), right.integer()));
        PERILUNE_NEXT(Then);
      }
    }
    if constexpr (kFloatsAreQuick) {
      constexpr bool kConverts = std::is_same_v<Right, IntegerImmediate>;
      if (left.is_float() && (kConverts || right.is_float())) [[likely]] {
        RegisterA::at(pc, base) = Value::of(Rules::apply(left.number(), right.as_float()));
        PERILUNE_NEXT(Then);
      }
    }
    PERILUNE_GOTO(arithmetic_on_any_numbers<kOperator, Left, Right>);
  }
};

// `%` and `//` by a constant power of two, whose logarithm is `c`.
template <Metamethod kOperator>
struct DivideByShifting {
  PERILUNE_OP {
    const Value& left = RegisterB::at(pc, base);
    if (!left.is_integer()) [[unlikely]]
      PERILUNE_GOTO(arithmetic_on_any_numbers<kOperator, RegisterB, IntegerImmediate>);
    RegisterA::at(pc, base) = kOperator == Metamethod::Modulo
                                  ? Value(Tag::Integer, left.bits & (pc->payload - 1))
                                  : Value::of(left.integer() >> pc->c);
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
