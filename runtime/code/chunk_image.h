// A compiled chunk as plain data, owned by no VM. The compiler and the chunk reader produce it, the
// chunk writer consumes it, and the loader turns it into prototypes.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "runtime/code/bytecode.h"

namespace perilune {

// An index into ChunkImage::strings.
enum class StringId : std::uint32_t { None = UINT32_MAX };

// std::monostate is nil.
using ConstantImage = std::variant<std::monostate, bool, std::int64_t, double, StringId>;

// What a table constructor is known to store besides its list items.
struct TemplateImage {
  std::vector<std::int32_t> keys;  // distinct string constants, in source order
  std::uint32_t other_keys = 0;    // the number of further `[key] = value` entries
};

struct UpvalueImage {
  Capture capture;
  StringId name = StringId::None;
};

// Locals are listed in order of declaration. Those active at an instruction take its registers
// from 0 upward in that order.
struct LocalImage {
  StringId name = StringId::None;
  std::uint32_t first = 0;  // the first instruction at which it is active
  std::uint32_t end = 0;    // the first at which it no longer is
};

// Names a temporary register that an instruction indexes, calls or computes with. Registers that
// are active locals, upvalue operands and constant operands need no entry.
struct OperandNameImage {
  std::uint32_t instruction = 0;
  std::uint8_t operand_register = 0;
  NameKind kind = NameKind::Local;
  StringId name = StringId::None;  // None is shown as "?"
};

struct FunctionImage {
  // For profiles: `encode`, `M.encode`, `Parser:next`. None if anonymous or a main chunk.
  StringId name = StringId::None;
  std::int32_t first_line = 0;  // 0 for a main chunk
  std::int32_t last_line = 0;
  std::uint8_t parameter_count = 0;
  std::uint8_t register_count = 0;
  bool is_vararg = false;

  std::vector<BaseInstruction> code;  // never runs past its end
  std::vector<ConstantImage> constants;
  std::vector<TemplateImage> templates;
  std::vector<UpvalueImage> upvalues;
  std::vector<FunctionImage> children;

  // Debug information. A stripped chunk keeps only the operand names that are keys or constants.
  std::vector<std::int32_t> lines;  // one for each instruction
  std::vector<LocalImage> locals;
  std::vector<OperandNameImage> operand_names;  // ordered by instruction
};

struct ChunkImage {
  std::vector<std::string> strings;
  StringId source = StringId::None;  // the chunk name, as in "@app.lua"; None if stripped
  FunctionImage main;
};

}  // namespace perilune
