// The metatable keys that the VM itself looks up.
#pragma once

#include <cstdint>
#include <iterator>

#include "runtime/code/bytecode.h"

namespace perilune {

// From Add to BitNot, the order is that of the C API's LUA_OP* numbers.
enum class Metamethod : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Modulo,
  Power,
  Divide,
  FloorDivide,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  Negate,
  BitNot,
  Index,
  NewIndex,
  Length,
  Concat,
  Equal,
  Less,
  LessEqual,
  Call,
  Close,
  Finalize,
  Mode,
  Name,
  Pairs,
  Metatable,
  ToString,
};

inline constexpr const char* kMetamethodNames[] = {
    "__add",  "__sub",    "__mul",   "__mod",       "__pow",     "__div",  "__idiv",  "__band",
    "__bor",  "__bxor",   "__shl",   "__shr",       "__unm",     "__bnot", "__index", "__newindex",
    "__len",  "__concat", "__eq",    "__lt",        "__le",      "__call", "__close", "__gc",
    "__mode", "__name",   "__pairs", "__metatable", "__tostring"};
inline constexpr int kMetamethodCount = std::size(kMetamethodNames);
static_assert(kMetamethodCount == static_cast<int>(Metamethod::ToString) + 1);

// For the opcodes from Add to BitNot.
constexpr Metamethod metamethod_of_operator(Opcode op) {
  return static_cast<Metamethod>(static_cast<int>(op) - static_cast<int>(Opcode::Add));
}

constexpr std::uint32_t bit_of(Metamethod metamethod) {
  return std::uint32_t{1} << static_cast<int>(metamethod);
}

}  // namespace perilune
