// Sequences of instructions that run as one handler, which saves dispatches.
//
// Only the first instruction's op changes. The second keeps its own op and operands, so a jump may
// land on it, and a slow path of the first simply goes on to it.
#pragma once

#include "vm/interpreter/handlers/op_list.h"

namespace perilune::ops {

template <typename FirstOp, typename SecondOp>
struct Fused {
  using First = FirstOp;
  using Second = SecondOp;

  static constexpr bool has_probes(ProbeLevel level) {
    return is_probed_at<First>(level) || is_probed_at<Second>(level);
  }

  static constexpr bool kIsInLineCounts = is_in_line_counts<First>() || is_in_line_counts<Second>();

  template <typename Then>
  struct Rest {
    static constexpr bool kCountsLines = Then::kCountsLines;
    static constexpr ProbeLevel kLevel = Then::kLevel;
    [[gnu::always_inline]] static Instruction* run(Vm& vm, Instruction* pc, Value* base) {
      PERILUNE_GOTO(Second::template run<Then>);
    }
  };

  PERILUNE_OP { PERILUNE_GOTO(First::template run<Rest<Then>>); }
};

template <typename First, typename... Seconds>
using FollowedBy = List<Fused<First, Seconds>...>;

namespace sequences {

using Field = GetField<RegisterB>;
using Index = GetIndex<RegisterC>;
using Item = GetIndex<IntegerImmediate>;
using StoreField = SetField<RegisterA, RegisterC>;
using StoreIndex = SetIndex<RegisterB, RegisterC>;
using StoreConstant = SetIndex<RegisterB, ConstantC>;
using Add = Arithmetic<Metamethod::Add, RegisterB, RegisterC>;
using Subtract = Arithmetic<Metamethod::Subtract, RegisterB, RegisterC>;
using Multiply = Arithmetic<Metamethod::Multiply, RegisterB, RegisterC>;
using Increment = Arithmetic<Metamethod::Add, RegisterB, IntegerImmediate>;
using Decrement = Arithmetic<Metamethod::Subtract, RegisterB, IntegerImmediate>;
using IfTrue = JumpIf<IsTrue<RegisterA>, true>;
using IfFalse = JumpIf<IsTrue<RegisterA>, false>;
using IfText = JumpIf<IsEqual<RegisterA, TextImmediate>, true>;
using UnlessText = JumpIf<IsEqual<RegisterA, TextImmediate>, false>;
using UnlessTag = JumpIf<HasTag<RegisterA>, false>;
using IfTag = JumpIf<HasTag<RegisterA>, true>;
using UnlessLess = JumpIf<IsLess<false, RegisterA, PayloadRegister>, false>;
using WhileAtMost = JumpIf<IsLess<true, RegisterA, PayloadRegister>, true>;
using Invoke = Call<false>;
using ReturnOne = Return<1, false>;
using ReturnNone = Return<0, false>;
using MoveAndCall = Fused<Move, Invoke>;
using TwoMoves = Fused<Move, Move>;

// The most frequent sequences in counts over a few dozen programs. Half of all that real programs
// execute is setting up calls and reading fields.
using All = Join<
    FollowedBy<Move, Move, LoadConstant, GetUpvalue, Field, Invoke, TailCall, Increment, Decrement,
               Index, MoveAndCall, Fused<LoadConstant, Invoke>>,
    FollowedBy<LoadConstant, Move, LoadConstant, GetUpvalue, Field, Invoke, ReturnOne, Concat,
               PrepareCounting<1>, MoveAndCall>,
    FollowedBy<GetUpvalue, Move, LoadConstant, GetUpvalue, Field, Index, Invoke, IfTrue, IfFalse,
               Increment, Decrement, MoveAndCall, TwoMoves>,
    FollowedBy<GetGlobal, Move, LoadConstant, GetUpvalue, Field, MoveAndCall>,
    FollowedBy<GetField<UpvalueB>, Move, LoadConstant, Invoke, MoveAndCall>,
    FollowedBy<GetMethod, Move, LoadConstant, Field, Invoke, MoveAndCall, TwoMoves>,
    FollowedBy<Field, Move, LoadConstant, GetUpvalue, Field, Index, Item, GetMethod, Length, Invoke,
               StoreField, StoreIndex, Add, Subtract, Multiply, Increment, IfTrue, IfFalse, IfText,
               UnlessText, IfTag, UnlessTag, UnlessLess, ReturnOne>,
    FollowedBy<Index, Move, Field, Index, Invoke, StoreIndex, Add, IfTrue, IfFalse>,
    FollowedBy<Item, Field, Item, Invoke>,
    FollowedBy<StoreField, Field, StoreField, ReturnOne, ReturnNone>,
    FollowedBy<StoreIndex, Field, StoreIndex, NumericLoop, ReturnNone>,
    FollowedBy<StoreConstant, NumericLoop>, FollowedBy<InitField<RegisterC>, InitField<RegisterC>>,
    FollowedBy<SetUpvalue, GetUpvalue, ReturnNone>, FollowedBy<Length, Increment>,
    FollowedBy<Add, Add, Multiply, StoreField, NumericLoop, ReturnOne>,
    FollowedBy<Subtract, Field, StoreField>, FollowedBy<Multiply, Add, Subtract, Multiply>,
    FollowedBy<Increment, Move, Index, StoreField, StoreIndex, SetUpvalue, Invoke, WhileAtMost>,
    FollowedBy<Decrement, Move, Index, Invoke>, FollowedBy<IfFalse, Field, GetUpvalue>,
    FollowedBy<IfTrue, LoadConstant>,
    FollowedBy<CallIntrinsic<Intrinsic::Type>, IfText, UnlessText>,
    FollowedBy<CallIntrinsic<Intrinsic::Ipairs>, PrepareGenericLoop>,
    FollowedBy<CallIntrinsic<Intrinsic::Pairs>, PrepareGenericLoop>>;

}  // namespace sequences

using FusedOps = sequences::All;
using AllOps = Join<SingleOps, FusedOps>;

}  // namespace perilune::ops
