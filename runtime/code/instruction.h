// An instruction as the interpreter executes it.
//
// Each is derived from the base instruction at the same index (runtime/code/bytecode.h), and has
// its operands ready for use: registers as byte offsets, constants and caches in place. What the
// fields mean is up to the handler that `op` selects. Whatever a handler can't do quickly is done
// from the base instruction.
#pragma once

#include <cstdint>

namespace perilune {

struct Instruction {
  std::uint16_t op;
  std::uint16_t a;
  union {
    __extension__ struct {
      std::uint16_t b;
      std::uint16_t c;
    };
    std::int32_t jump;  // in bytes, from this instruction
  };
  std::uint64_t payload;

  template <typename T>
  T* pointer() const {
    return reinterpret_cast<T*>(payload);
  }
};
static_assert(sizeof(Instruction) == 16);

}  // namespace perilune
