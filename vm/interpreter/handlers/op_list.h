// Every op. Its place in this list is its number.
#pragma once

#include <type_traits>

#include "vm/interpreter/handlers/arithmetic.h"
#include "vm/interpreter/handlers/branches.h"
#include "vm/interpreter/handlers/calls.h"
#include "vm/interpreter/handlers/construction.h"
#include "vm/interpreter/handlers/control.h"
#include "vm/interpreter/handlers/intrinsics.h"
#include "vm/interpreter/handlers/loops.h"
#include "vm/interpreter/handlers/returns.h"
#include "vm/interpreter/handlers/table_reads.h"
#include "vm/interpreter/handlers/table_writes.h"
#include "vm/interpreter/handlers/values.h"

namespace perilune::ops {

template <typename... Ops>
struct List {
  static constexpr std::size_t kSize = sizeof...(Ops);

  template <typename... Others>
  List<Ops..., Others...> operator+(List<Others...>) const;

  // kSize if it is absent.
  template <typename Op>
  static constexpr std::uint16_t index_of() {
    constexpr bool kMatches[] = {std::is_same_v<Op, Ops>..., true};
    std::uint16_t index = 0;
    while (!kMatches[index]) ++index;
    return index;
  }
};

template <typename... Lists>
using Join = decltype((Lists() + ...));

// In the order of `Pseudo`, and then up to kLastLuaCallOp.
using NumberedOps = List<ReturnToNative, Control<start_protected_call, true>,
                         Control<start_resume, true>, Control<start_yield, false>,
                         Control<continue_coroutine, false>, Call<false>, Call<true>, TailCall>;
static_assert(NumberedOps::kSize == kLastLuaCallOp + 1);

template <Intrinsic... kWhich>
using IntrinsicCalls = List<CallIntrinsic<kWhich>...>;
using IntrinsicOps =
    IntrinsicCalls<Intrinsic::Assert, Intrinsic::GetMetatable, Intrinsic::Ipairs, Intrinsic::Next,
                   Intrinsic::Pairs, Intrinsic::RawEqual, Intrinsic::RawGet, Intrinsic::Select,
                   Intrinsic::SetMetatable, Intrinsic::Type, Intrinsic::MathAbs,
                   Intrinsic::MathCeil, Intrinsic::MathCos, Intrinsic::MathFloor,
                   Intrinsic::MathMax, Intrinsic::MathMin, Intrinsic::MathSin, Intrinsic::MathSqrt,
                   Intrinsic::StringByte, Intrinsic::StringChar, Intrinsic::StringLen,
                   Intrinsic::StringSub, Intrinsic::TableInsert, Intrinsic::TableRemove,
                   Intrinsic::TableUnpack>;

template <Metamethod kOperator>
using IntegerForms = List<Arithmetic<kOperator, RegisterB, RegisterC>,
                          Arithmetic<kOperator, RegisterB, IntegerImmediate>,
                          Arithmetic<kOperator, IntegerImmediate, RegisterC>>;
template <Metamethod kOperator>
using NumberForms =
    Join<IntegerForms<kOperator>, List<Arithmetic<kOperator, RegisterB, FloatImmediate>,
                                       Arithmetic<kOperator, FloatImmediate, RegisterC>>>;
using ArithmeticOps =
    Join<NumberForms<Metamethod::Add>, NumberForms<Metamethod::Subtract>,
         NumberForms<Metamethod::Multiply>, NumberForms<Metamethod::Modulo>,
         NumberForms<Metamethod::Power>, NumberForms<Metamethod::Divide>,
         NumberForms<Metamethod::FloorDivide>, IntegerForms<Metamethod::BitAnd>,
         IntegerForms<Metamethod::BitOr>, IntegerForms<Metamethod::BitXor>,
         IntegerForms<Metamethod::ShiftLeft>, IntegerForms<Metamethod::ShiftRight>,
         List<Arithmetic<Metamethod::Negate, RegisterB, RegisterB>,
              Arithmetic<Metamethod::BitNot, RegisterB, RegisterB>,
              DivideByShifting<Metamethod::Modulo>, DivideByShifting<Metamethod::FloorDivide>>>;

template <typename... Tests>
using JumpsIf = List<JumpIf<Tests, false>..., JumpIf<Tests, true>...>;
template <typename Left, typename Right>
using OrderJumps = JumpsIf<IsLess<false, Left, Right>, IsLess<true, Left, Right>>;
using BranchOps =
    Join<List<Jump, MoveAndJumpIf<false>, MoveAndJumpIf<true>>,
         JumpsIf<IsTrue<RegisterA>, HasTag<RegisterA>, IsEqual<RegisterA, PayloadRegister>,
                 IsEqual<RegisterA, IntegerImmediate>, IsEqual<RegisterA, FloatImmediate>,
                 IsEqual<RegisterA, TextImmediate>>,
         OrderJumps<RegisterA, PayloadRegister>, OrderJumps<RegisterA, IntegerImmediate>,
         OrderJumps<IntegerImmediate, RegisterA>, OrderJumps<RegisterA, FloatImmediate>,
         OrderJumps<FloatImmediate, RegisterA>, OrderJumps<RegisterA, TextImmediate>,
         OrderJumps<TextImmediate, RegisterA>,
         List<StoreTest<IsEqual<RegisterB, RegisterC>>, StoreTest<IsEqual<RegisterB, ConstantC>>,
              StoreTest<IsLess<false, RegisterB, RegisterC>>,
              StoreTest<IsLess<true, RegisterB, RegisterC>>,
              StoreTest<IsLess<false, RegisterB, ConstantC>>,
              StoreTest<IsLess<true, RegisterB, ConstantC>>,
              StoreTest<IsLess<false, ConstantC, RegisterB>>,
              StoreTest<IsLess<true, ConstantC, RegisterB>>>>;

template <typename Source>
using WriteOps =
    List<SetField<RegisterA, Source>, SetField<UpvalueA, Source>, SetGlobal<UpvalueA, Source>,
         InitField<Source>, SetIndex<RegisterB, Source>, SetIndex<IntegerImmediate, Source>>;
using TableOps = Join<List<GetField<RegisterB>, GetField<UpvalueB>, GetGlobal, GetMethod,
                           GetIndex<RegisterC>, GetIndex<IntegerImmediate>, Length>,
                      WriteOps<RegisterC>, WriteOps<ConstantC>>;

using OtherOps =
    List<General, CountEntry, Move, LoadConstant, LoadNils, GetUpvalue, SetUpvalue, Not, NewTable,
         InitList, Closure, Concat, Close, CallNative, CallControl, Vararg, Return<0, false>,
         Return<1, false>, Return<kMultiple, false>, Return<0, true>, Return<1, true>,
         Return<kMultiple, true>, PrepareCounting<1>, PrepareNumericLoop, NumericLoop,
         PrepareGenericLoop, GenericLoop, Iterate<false>, Iterate<true>>;

using SingleOps = Join<NumberedOps, OtherOps, TableOps, BranchOps, ArithmeticOps, IntrinsicOps>;

template <typename Op>
  requires(SingleOps::index_of<Op>() < SingleOps::kSize)
inline constexpr std::uint16_t kOp = SingleOps::index_of<Op>();

}  // namespace perilune::ops
