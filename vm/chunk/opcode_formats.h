// What each operand of each base instruction refers to. The verifier and the disassembler are both
// driven by this table.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/code/bytecode.h"

namespace perilune {

enum class OperandKind : std::uint8_t {
  Unused,
  Register,
  RangeStart,  // a register, or the end of the frame if the range is empty
  Constant,
  String,  // a constant that is one
  Either,  // RK
  Upvalue,
  Count,
  OpenCount,  // may be kMultiple
  Target,
  Child,
  Template,
};

struct OpcodeFormat {
  std::string_view name;
  OperandKind a = OperandKind::Unused;
  OperandKind b = OperandKind::Unused;
  OperandKind c = OperandKind::Unused;
  bool has_flag = false;
};

inline constexpr auto kOpcodeFormats = [] {
  using enum OperandKind;
  return std::to_array<OpcodeFormat>({
      {"Move", Register, Register},
      {"LoadConstant", Register, Constant},
      {"LoadNil", Register, Count},
      {"GetUpvalue", Register, Upvalue},
      {"SetUpvalue", Register, Upvalue},
      {"GetUpvalueField", Register, Upvalue, String},
      {"SetUpvalueField", Upvalue, String, Either},
      {"GetIndex", Register, Register, Either},
      {"SetIndex", Register, Either, Either},
      {"GetMethod", Register, Register, String},
      {"NewTable", Register, Template, Count},
      {"InitField", Register, String, Either, true},
      {"InitList", Register, OpenCount, Count},
      {"Add", Register, Either, Either},
      {"Subtract", Register, Either, Either},
      {"Multiply", Register, Either, Either},
      {"Modulo", Register, Either, Either},
      {"Power", Register, Either, Either},
      {"Divide", Register, Either, Either},
      {"FloorDivide", Register, Either, Either},
      {"BitAnd", Register, Either, Either},
      {"BitOr", Register, Either, Either},
      {"BitXor", Register, Either, Either},
      {"ShiftLeft", Register, Either, Either},
      {"ShiftRight", Register, Either, Either},
      {"Negate", Register, Register},
      {"BitNot", Register, Register},
      {"Not", Register, Register},
      {"Length", Register, Register},
      {"Concat", Register, Register, Count},
      {"Equal", Register, Either, Either, true},
      {"Less", Register, Either, Either, true},
      {"LessEqual", Register, Either, Either, true},
      {"Jump", Unused, Unused, Target},
      {"JumpIf", Register, Unused, Target, true},
      {"MoveAndJumpIf", Register, Register, Target, true},
      {"JumpIfEqual", Register, Either, Target, true},
      {"JumpIfLess", Register, Either, Target, true},
      {"JumpIfLessEqual", Register, Either, Target, true},
      {"JumpIfGreater", Register, Either, Target, true},
      {"JumpIfGreaterEqual", Register, Either, Target, true},
      {"Call", Register, OpenCount, OpenCount},
      {"TailCall", Register, OpenCount, Unused, true},
      {"Return", RangeStart, OpenCount, Unused, true},
      {"Vararg", Register, Unused, OpenCount},
      {"Closure", Register, Child},
      {"Close", Register},
      {"MarkToClose", Register},
      {"ForPrepare", Register, Unused, Target, true},
      {"ForLoop", Register, Unused, Target, true},
      {"IteratePrepare", Register, Unused, Target},
      {"IterateCall", Register, Count},
      {"IterateLoop", Register, Unused, Target},
  });
}();
static_assert(kOpcodeFormats.size() == kOpcodeCount);

constexpr const OpcodeFormat& format_of(Opcode op) {
  return kOpcodeFormats[static_cast<std::size_t>(op)];
}

}  // namespace perilune
