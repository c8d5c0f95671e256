// Pairs of instructions that run as one handler, which saves a dispatch.
//
// Only the first instruction's op changes. The second keeps its own op and operands, so a jump may
// land on it, and a slow path of the first simply goes on to it.
#pragma once

#include "vm/interpreter/handlers/op_list.h"

namespace perilune::ops {

struct Unprobed {};

template <typename FirstOp, typename SecondOp>
struct Fused : std::conditional_t<std::is_base_of_v<Probed, SecondOp>, Probed, Unprobed> {
  using First = FirstOp;
  using Second = SecondOp;

  template <typename Then>
  struct Rest {
    static constexpr ProbeLevel kLevel = Then::kLevel;
    [[gnu::always_inline]] static Instruction* run(Vm& vm, Instruction* pc, Value* base) {
      PERILUNE_GOTO(Second::template run<Then>);
    }
  };

  PERILUNE_OP { PERILUNE_GOTO(First::template run<Rest<Then>>); }
};

template <typename First, typename... Seconds>
using FollowedBy = List<Fused<First, Seconds>...>;

using FusedOps = Join<FollowedBy<Move, Move, Call<false>>>;

using AllOps = Join<SingleOps, FusedOps>;

}  // namespace perilune::ops
