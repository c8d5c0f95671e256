// Ops that move values between registers, constants and upvalues.
#pragma once

#include "vm/interpreter/handlers/handler.h"

namespace perilune::ops {

// For instructions that are too rare to have a handler.
struct General {
  PERILUNE_OP { PERILUNE_GOTO(general); }
};

struct Move {
  PERILUNE_OP {
    RegisterA::at(pc, base) = RegisterB::at(pc, base);
    PERILUNE_NEXT(Then);
  }
};

// `c` is the tag.
struct LoadConstant {
  PERILUNE_OP {
    RegisterA::at(pc, base) = Value(static_cast<Tag>(pc->c), pc->payload);
    PERILUNE_NEXT(Then);
  }
};

// From register `a` to register `b`.
struct LoadNils {
  PERILUNE_OP {
    Value* const last = &RegisterB::at(pc, base);
    for (Value* slot = &RegisterA::at(pc, base); slot <= last; ++slot) slot->set_nil();
    PERILUNE_NEXT(Then);
  }
};

struct GetUpvalue {
  PERILUNE_OP {
    RegisterA::at(pc, base) = *upvalue_at(base, pc->b).location;
    PERILUNE_NEXT(Then);
  }
};

struct SetUpvalue {
  PERILUNE_OP {
    Upvalue& upvalue = upvalue_at(base, pc->b);
    const Value& value = RegisterA::at(pc, base);
    if (vm.collector.needs_barrier(&upvalue, value)) [[unlikely]]
      PERILUNE_GOTO(general);
    *upvalue.location = value;
    PERILUNE_NEXT(Then);
  }
};

struct Not {
  PERILUNE_OP {
    RegisterA::at(pc, base).set_boolean(!RegisterB::at(pc, base).is_true());
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
