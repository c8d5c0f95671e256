// Ops that compare and jump.
#pragma once

#include "runtime/conversion.h"
#include "vm/interpreter/handlers/handler.h"

namespace perilune::ops {

// A test says whether it holds, or that only the general interpreter can tell.
enum class Verdict : std::uint8_t { No, Yes, Unknown };
inline Verdict verdict(bool holds) { return holds ? Verdict::Yes : Verdict::No; }

template <typename Operand>
struct IsTrue {
  static Verdict test(Instruction* pc, Value* base) {
    return verdict(Operand::at(pc, base).is_true());
  }
};

// For nil and the booleans, whose tag is the payload.
template <typename Operand>
struct HasTag {
  static Verdict test(Instruction* pc, Value* base) {
    return verdict(Operand::at(pc, base).tag == static_cast<Tag>(pc->payload));
  }
};

template <typename Left, typename Right>
struct IsEqual {
  static bool may_define_equality(const Table* metatable) {
    return metatable != nullptr && (metatable->shape->metamethods & bit_of(Metamethod::Equal)) != 0;
  }

  [[gnu::always_inline]] static Verdict test(Instruction* pc, Value* base) {
    const Value& left = Left::at(pc, base);
    const Value& right = Right::at(pc, base);
    if (left.tag != right.tag) {
      return right.is_number() && left.is_number() ? Verdict::Unknown : Verdict::No;
    }
    if (right.tag == Tag::ShortString || right.is_integer())
      return verdict(left.bits == right.bits);
    if (right.is_float()) return verdict(left.number() == right.number());
    if (left.bits == right.bits || right.tag <= Tag::True) return Verdict::Yes;
    if (right.is_table()) {
      const bool may_call = may_define_equality(left.table()->metatable) ||
                            may_define_equality(right.table()->metatable);
      return may_call ? Verdict::Unknown : Verdict::No;
    }
    return right.tag == Tag::LongString || right.tag == Tag::Userdata ? Verdict::Unknown
                                                                      : Verdict::No;
  }
};

template <bool kOrEqual, typename Left, typename Right>
struct IsLess {
  template <typename Number>
  static Verdict compare(Number left, Number right) {
    return verdict(kOrEqual ? left <= right : left < right);
  }
  // Such an integer converts to a float exactly.
  static bool is_small(const Value& value) {
    return value.is_integer() && value.bits + (std::uint64_t{1} << 53) <= std::uint64_t{1} << 54;
  }

  [[gnu::always_inline]] static Verdict test(Instruction* pc, Value* base) {
    const Value& left = Left::at(pc, base);
    const Value& right = Right::at(pc, base);
    if (left.is_integer() && right.is_integer()) [[likely]]
      return compare(left.integer(), right.integer());
    if (left.is_float() && right.is_float()) [[likely]]
      return compare(left.number(), right.number());
    if (left.is_float() && is_small(right)) return compare(left.number(), right.as_float());
    if (right.is_float() && is_small(left)) return compare(left.as_float(), right.number());
    return Verdict::Unknown;
  }
};

struct Jump {
  PERILUNE_OP { PERILUNE_GOTO(take_jump); }
};

template <typename Test, bool kExpected>
struct JumpIf {
  PERILUNE_OP {
    const Verdict outcome = Test::test(pc, base);
    if (outcome == Verdict::Unknown) [[unlikely]]
      PERILUNE_GOTO(general);
    if (outcome == verdict(kExpected)) PERILUNE_GOTO(take_jump);
    PERILUNE_NEXT(Then);
  }
};

template <bool kExpected>
struct MoveAndJumpIf {
  PERILUNE_OP {
    const Value& value = PayloadRegister::at(pc, base);
    if (value.is_true() != kExpected) PERILUNE_NEXT(Then);
    RegisterA::at(pc, base) = value;
    PERILUNE_GOTO(take_jump);
  }
};

// Stores whether the test's outcome is the payload.
template <typename Test>
struct StoreTest {
  PERILUNE_OP {
    const Verdict outcome = Test::test(pc, base);
    if (outcome == Verdict::Unknown) [[unlikely]]
      PERILUNE_GOTO(general);
    RegisterA::at(pc, base).set_boolean(outcome == static_cast<Verdict>(pc->payload));
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
