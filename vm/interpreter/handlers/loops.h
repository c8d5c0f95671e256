// Ops of `for` loops. Their registers are described in vm/interpreter/loops.h.
#pragma once

#include "vm/interpreter/control.h"
#include "vm/interpreter/handlers/calls.h"
#include "vm/interpreter/loops.h"

namespace perilune::ops {

// The step is the constant 1 or -1.
template <int kStep>
struct PrepareCounting : InLineCounts {
  PERILUNE_OP {
    Value* loop = &RegisterA::at(pc, base);
    if (!loop[0].is_integer() || !loop[1].is_integer()) [[unlikely]]
      PERILUNE_GOTO(general);
    if (kStep > 0 ? loop[0].integer() > loop[1].integer() : loop[0].integer() < loop[1].integer()) {
      PERILUNE_GOTO(take_jump<Then>);
    }
    loop[3] = loop[0];
    PERILUNE_NEXT(Then);
  }
};

struct PrepareNumericLoop : InLineCounts {
  PERILUNE_OP {
    const Value& step = (&RegisterA::at(pc, base))[2];
    if (step.is_integer() && step.integer() == 1) PERILUNE_GOTO(PrepareCounting<1>::run<Then>);
    if (step.is_integer() && step.integer() == -1) PERILUNE_GOTO(PrepareCounting<-1>::run<Then>);
    PERILUNE_GOTO(general);
  }
};

struct NumericLoop : InLineCounts {
  PERILUNE_OP {
    if (step_numeric_loop(&RegisterA::at(pc, base))) [[likely]]
      PERILUNE_GOTO(take_jump<Then>);
    PERILUNE_NEXT(Then);
  }
};

struct PrepareGenericLoop : InLineCounts {
  PERILUNE_OP {
    Value* loop = &RegisterA::at(pc, base);
    if (loop[3].is_true()) [[unlikely]]
      PERILUNE_GOTO(general);
    prepare_generic_loop(loop);
    PERILUNE_GOTO(take_jump<Then>);
  }
};

struct GenericLoop : InLineCounts {
  PERILUNE_OP {
    Value* loop = &RegisterA::at(pc, base);
    if (loop[4].is_nil()) PERILUNE_NEXT(Then);
    loop[2] = loop[4];
    PERILUNE_GOTO(take_jump<Then>);
  }
};

// The operands are those of a call of the iterator's copy, which is the loop's first variable.
inline constexpr int kIteratorOffset = -4;

template <ProbeLevel kLevel>
PERILUNE_SLOW_PATH call_iterator(Vm& vm, Instruction* pc, Value* base) {
  const Value* iterator = arrange_iterator_call(&RegisterA::at(pc, base) + kIteratorOffset);
  if (iterator->tag == Tag::LuaFunction) PERILUNE_GOTO(Call<false>::run<DispatchAt<kLevel>>);
  if (!iterator->is_native() || control_instruction(vm, native_function_of(*iterator)) != nullptr) {
    PERILUNE_GOTO(general);
  }
  PERILUNE_GOTO(kCallNative<kLevel>);
}

// With `next` or the iterator of `ipairs`, this does the following GenericLoop's work too.
template <bool kAtMostTwoVariables>
struct Iterate : Counted, InLineCounts {
  PERILUNE_OP {
    constexpr ProbeLevel kLevel = Then::kLevel;
    Value* loop = &RegisterA::at(pc, base) + kIteratorOffset;
    if (!kAtMostTwoVariables || kLevel == ProbeLevel::Trace || loop[0].tag != Tag::LightFunction ||
        !loop[1].is_table()) {
      PERILUNE_GOTO(call_iterator<kLevel>);
    }
    if (lacks_counter<kLevel>(pc, loop[0].bits)) [[unlikely]]
      PERILUNE_GOTO(find_counter<false, kIteratorOffset>);
    const Table& table = *loop[1].table();
    bool goes_on = false;
    if (loop[0].light_function() == vm.intrinsics[Intrinsic::IpairsStep] && loop[2].is_integer()) {
      const std::uint64_t done = loop[2].bits;
      goes_on = done < table.array_capacity && !table.array[done].is_nil();
      if (goes_on) [[likely]] {
        loop[2].bits = done + 1;
        loop[4] = Value(Tag::Integer, done + 1);
        loop[5] = table.array[done];
      } else if (table.metatable != nullptr || (table.flags & Table::kHasIntegerKeys) != 0) {
        PERILUNE_GOTO(call_iterator<kLevel>);
      }
    } else if (loop[0].light_function() == vm.intrinsics[Intrinsic::Next] &&
               loop[2].spare != kUnknownPosition) {
      loop[2].spare = table.next(loop[2].spare, loop + 4);
      goes_on = loop[2].spare != Table::kEnd;
      if (goes_on) loop[2] = loop[4];
    } else {
      PERILUNE_GOTO(call_iterator<kLevel>);
    }
    count_call<kLevel>(pc);
    ++pc;
    if (goes_on) [[likely]]
      PERILUNE_GOTO(take_jump<Then>);
    PERILUNE_NEXT(Dispatch);
  }
};

}  // namespace perilune::ops
