// Ops that compare and jump.
#pragma once

#include "runtime/conversion.h"
#include "vm/interpreter/handlers/metamethods.h"

namespace perilune::ops {

// A test says whether it holds, or that it can't tell without calling something. Those that may say
// that have a Relation.
enum class Verdict : std::uint8_t { No, Yes, Unknown };
inline Verdict verdict(bool holds) { return holds ? Verdict::Yes : Verdict::No; }

// Such an integer converts to a float exactly.
inline bool is_small(const Value& value) {
  return value.is_integer() && value.bits + (std::uint64_t{1} << 53) <= std::uint64_t{1} << 54;
}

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

template <Metamethod kRelation, typename Left, typename Right>
struct Relation {
  static Verdict test_strings(Instruction* pc, Value* base) {
    const Value& left = Left::at(pc, base);
    const Value& right = Right::at(pc, base);
    if (!left.is_string() || !right.is_string()) return Verdict::Unknown;
    if (kRelation == Metamethod::Equal)
      return verdict(left.string()->view() == right.string()->view());
    return verdict(compare_strings(*left.string(), *right.string()) <
                   (kRelation == Metamethod::Less ? 0 : 1));
  }

  // The raw comparison has not settled it.
  [[gnu::noinline]] static Instruction* ask_metamethod(Vm& vm, Instruction* pc, Value* base) {
    const Value& left = Left::at(pc, base);
    const Value* function = find_function(vm, left, kRelation);
    if (function == nullptr) PERILUNE_GOTO(general);
    pc = call_metamethod(vm, pc, base, Frame::wanting(1) | Frame::kIsMetamethod, *function, left,
                         Right::at(pc, base));
    PERILUNE_GOTO(resume_at);
  }
};

template <typename Left, typename Right>
struct IsEqual : Relation<Metamethod::Equal, Left, Right> {
  [[gnu::always_inline]] static Verdict test(Instruction* pc, Value* base) {
    const Value& left = Left::at(pc, base);
    const Value& right = Right::at(pc, base);
    if (left.tag != right.tag) {
      if (!right.is_number() || !left.is_number()) return Verdict::No;
      return is_small(left) || is_small(right) ? verdict(left.as_float() == right.as_float())
                                               : Verdict::Unknown;
    }
    if (right.tag == Tag::ShortString || right.is_integer())
      return verdict(left.bits == right.bits);
    if (right.is_float()) return verdict(left.number() == right.number());
    if (left.bits == right.bits || right.tag <= Tag::True) return Verdict::Yes;
    if (right.is_table()) {
      const bool may_call = may_define(left.table()->metatable, bit_of(Metamethod::Equal)) ||
                            may_define(right.table()->metatable, bit_of(Metamethod::Equal));
      return may_call ? Verdict::Unknown : Verdict::No;
    }
    return right.tag == Tag::LongString || right.tag == Tag::Userdata ? Verdict::Unknown
                                                                      : Verdict::No;
  }
};

template <bool kOrEqual, typename Left, typename Right>
struct IsLess : Relation<kOrEqual ? Metamethod::LessEqual : Metamethod::Less, Left, Right> {
  template <typename Number>
  static Verdict compare(Number left, Number right) {
    return verdict(kOrEqual ? left <= right : left < right);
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

struct Jump : InLineCounts {
  PERILUNE_OP { PERILUNE_GOTO(take_jump<Then>); }
};

template <typename Test, bool kExpected>
PERILUNE_SLOW_PATH jump_if_related(Vm& vm, Instruction* pc, Value* base) {
  if (vm.counts_lines) PERILUNE_GOTO(general);
  const Verdict outcome = Test::test_strings(pc, base);
  if (outcome == Verdict::Unknown) PERILUNE_GOTO(Test::ask_metamethod);
  if (outcome == verdict(kExpected)) PERILUNE_GOTO(take_jump<Dispatch>);
  PERILUNE_NEXT(Dispatch);
}

template <typename Test, bool kExpected>
struct JumpIf : InLineCounts {
  PERILUNE_OP {
    const Verdict outcome = Test::test(pc, base);
    if constexpr (requires { Test::test_strings; }) {
      if (outcome == Verdict::Unknown) [[unlikely]]
        PERILUNE_GOTO(jump_if_related<Test, kExpected>);
    }
    if (outcome == verdict(kExpected)) PERILUNE_GOTO(take_jump<Then>);
    PERILUNE_NEXT(Then);
  }
};

template <bool kExpected>
struct MoveAndJumpIf : InLineCounts {
  PERILUNE_OP {
    const Value& value = PayloadRegister::at(pc, base);
    if (value.is_true() != kExpected) PERILUNE_NEXT(Then);
    RegisterA::at(pc, base) = value;
    PERILUNE_GOTO(take_jump<Then>);
  }
};

inline void store_verdict(const Instruction* pc, Value* base, Verdict outcome) {
  RegisterA::at(pc, base).set_boolean(outcome == static_cast<Verdict>(pc->payload));
}

template <typename Test>
PERILUNE_SLOW_PATH store_relation(Vm& vm, Instruction* pc, Value* base) {
  if (vm.counts_lines) PERILUNE_GOTO(general);
  const Verdict outcome = Test::test_strings(pc, base);
  if (outcome == Verdict::Unknown) PERILUNE_GOTO(Test::ask_metamethod);
  store_verdict(pc, base, outcome);
  PERILUNE_NEXT(Dispatch);
}

// Stores whether the test's outcome is the payload.
template <typename Test>
struct StoreTest {
  PERILUNE_OP {
    const Verdict outcome = Test::test(pc, base);
    if (outcome == Verdict::Unknown) [[unlikely]]
      PERILUNE_GOTO(store_relation<Test>);
    store_verdict(pc, base, outcome);
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
