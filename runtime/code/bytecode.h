// The base instruction set: what the compiler emits and what a dumped chunk holds.
//
// It is a plain register machine with no specialised or fused forms, so it can stay the same while
// the interpreter changes. Loading a function derives the faster form that is executed, one
// instruction for each of these (see runtime/code/instruction.h).
#pragma once

#include <cstdint>

namespace perilune {

// R[x] is a register, K[x] a constant, U[x] an upvalue, and RK[x] an operand that is either (see
// `constant_operand`). Jump targets are instruction indices. The numbers are part of the chunk
// format: add new opcodes at the end.
enum class Opcode : std::uint8_t {
  Move,             // R[a] = R[b]
  LoadConstant,     // R[a] = K[b]
  LoadNil,          // R[a] .. R[a+b-1] = nil
  GetUpvalue,       // R[a] = U[b]
  SetUpvalue,       // U[b] = R[a]
  GetUpvalueField,  // R[a] = U[b][K[c]], for a string K[c]
  SetUpvalueField,  // U[a][K[b]] = RK[c], for a string K[b]
  GetIndex,         // R[a] = R[b][RK[c]]
  SetIndex,         // R[a][RK[b]] = RK[c]
  GetMethod,        // R[a+1] = R[b]; R[a] = R[b][K[c]], for a string K[c]

  // For a NewTable with `flag`, see `makes_packed_table`.
  NewTable,   // R[a] = a table with room for template b (or kNoTemplate) and c list items
  InitField,  // R[a][K[b]] = RK[c], raw; K[b] is key number `flag` of the table's template
  InitList,   // R[a][c+i] = R[a+i] for i in 1..b, raw; b may be kMultiple

  // R[a] = RK[b] op RK[c], in the order of the C API's LUA_OP* numbers.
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
  // R[a] = op R[b]
  Negate,
  BitNot,
  Not,
  Length,
  Concat,  // R[a] = R[b] .. ... .. R[b+c-1]; the operands are the topmost temporaries, and are lost

  // R[a] = (RK[b] op RK[c]) == flag
  Equal,
  Less,
  LessEqual,

  Jump,           // go to c
  JumpIf,         // go to c if truth(R[a]) == flag
  MoveAndJumpIf,  // if truth(R[b]) == flag: R[a] = R[b], and go to c
  // Go to c if (R[a] op RK[b]) == flag. `x > y` means `y < x`, for metamethods and errors too.
  JumpIfEqual,
  JumpIfLess,
  JumpIfLessEqual,
  JumpIfGreater,
  JumpIfGreaterEqual,

  Call,      // R[a] .. R[a+c-1] = R[a](b arguments from R[a+1]); b and c may be kMultiple
  TailCall,  // return R[a](b arguments); `flag` as in Return; always followed by Return a kMultiple
  Return,    // return b values from R[a]; b may be kMultiple; `flag`: variables may need closing
  Vararg,    // R[a] .. R[a+c-1] = ...; c may be kMultiple
  Closure,   // R[a] = a closure of child function b

  Close,        // close the upvalues and to-be-closed variables of R[a] and above
  MarkToClose,  // R[a] is a to-be-closed variable

  // R[a], R[a+1], R[a+2] are the start, limit and step, and R[a+3] is the loop variable.
  // `flag` on both says that the step is the integer constant 1.
  ForPrepare,  // check the operands; go to c, after the ForLoop, if the loop has no iteration
  ForLoop,     // step; go to c if the loop goes on

  // R[a] .. R[a+3] are the iterator, state, control and closing value; variables start at R[a+4].
  // The frame has room for three registers from R[a+4], however few the variables are.
  IteratePrepare,  // mark R[a+3] to be closed; go to c, the IterateCall
  IterateCall,     // R[a+4] .. R[a+3+b] = R[a](R[a+1], R[a+2]); always followed by IterateLoop
  IterateLoop,     // if R[a+4] ~= nil: R[a+2] = R[a+4], and go to c
};

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::IterateLoop) + 1;

// As a result count: all there are. As an operand count: up to the last value that the instruction
// just before produced, which then has kMultiple results.
inline constexpr std::int32_t kMultiple = -1;
inline constexpr std::int32_t kNoTemplate = -1;
inline constexpr int kMaxRegisters = 255;
inline constexpr int kMaxUpvalues = 255;
// A constructor's further named fields are stored by SetIndex, and counted in `other_keys`.
inline constexpr int kMaxTemplateKeys = 255;

constexpr std::int32_t constant_operand(std::int32_t index) { return ~index; }
constexpr bool is_constant_operand(std::int32_t operand) { return operand < 0; }
constexpr std::int32_t constant_index(std::int32_t operand) { return ~operand; }

struct BaseInstruction {
  Opcode op = Opcode::Move;
  std::uint8_t a = 0;
  std::uint8_t flag = 0;
  // How many registers are in use while this runs: active locals, pending temporaries, and its own
  // operands and results. Those above are dead: the collector ignores them, and metamethods, hooks
  // and finalizers overwrite them. One too few corrupts a value; one too many keeps garbage alive.
  std::uint8_t live = 0;
  std::int32_t b = 0;
  std::int32_t c = 0;

  friend bool operator==(const BaseInstruction&, const BaseInstruction&) = default;
};

// With `flag`, a NewTable makes the whole table that the string K[c] describes instead (see
// vm/chunk/packed_table.h).
constexpr bool makes_packed_table(const BaseInstruction& instruction) {
  return instruction.op == Opcode::NewTable && instruction.flag != 0;
}

// Where an operand came from, as error messages and `debug.getinfo` word it.
enum class NameKind : std::uint8_t { Local, Global, Field, Method, Upvalue, Constant };

// Where a new closure finds one of its upvalues.
struct Capture {
  bool from_register = false;  // of the enclosing function; otherwise one of its upvalues
  std::uint8_t index = 0;

  friend bool operator==(const Capture&, const Capture&) = default;
};

}  // namespace perilune
