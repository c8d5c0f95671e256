// The state that `for` loops keep in their registers.
#pragma once

#include "runtime/vm.h"

namespace perilune {

// A numeric loop has its index, limit, step and variable in four registers. In a loop over integers
// the limit is replaced by the last value that the index takes, so that nothing can overflow.

// False if the loop has no iteration. Raises for bad operands.
bool prepare_numeric_loop(Thread& thread, Value* loop);

// False if the loop is over.
inline bool step_numeric_loop(Value* loop) {
  if (loop[0].is_integer()) [[likely]] {
    if (loop[0].bits == loop[1].bits) return false;
    loop[0].bits += loop[2].bits;
    loop[3] = Value::of(loop[0].integer());
    return true;
  }
  const double index = loop[0].number() + loop[2].number();
  if (!(loop[2].number() > 0 ? index <= loop[1].number() : index >= loop[1].number())) return false;
  loop[0] = loop[3] = Value::of(index);
  return true;
}

// A generic loop has its iterator, state, control and closing value, and then its variables. When
// the iterator is `next`, the control slot's spare bytes hold the position after its key, or this.
inline constexpr std::uint32_t kUnknownPosition = Table::kEnd;

inline void prepare_generic_loop(Value* loop) {
  loop[2].spare = loop[2].is_nil() ? 0 : kUnknownPosition;
}

// Lays out the call of the iterator, and returns the function's slot.
inline Value* arrange_iterator_call(Value* loop) {
  loop[2].spare = kUnknownPosition;
  loop[4] = loop[0];
  loop[5] = loop[1];
  loop[6] = loop[2];
  return loop + 4;
}

}  // namespace perilune
