#include "vm/chunk/verifier.h"

#include <algorithm>
#include <cmath>

#include "vm/chunk/opcode_formats.h"
#include "vm/chunk/packed_table.h"

namespace perilune {
namespace {

template <typename Table>
bool is_index(std::int64_t index, const Table& table) {
  return index >= 0 && index < std::ssize(table);
}

bool is_string_constant(std::int32_t index, const FunctionImage& function) {
  return is_index(index, function.constants) &&
         std::holds_alternative<StringId>(function.constants[index]);
}

[[gnu::always_inline]] inline bool is_valid_operand(OperandKind kind, std::int32_t value,
                                                    const FunctionImage& function) {
  switch (kind) {
    case OperandKind::Unused: return true;
    case OperandKind::Register: return value >= 0 && value < function.register_count;
    case OperandKind::RangeStart: return value <= function.register_count;
    case OperandKind::Constant: return is_index(value, function.constants);
    case OperandKind::String: return is_string_constant(value, function);
    case OperandKind::Either:
      return is_constant_operand(value) ? is_index(constant_index(value), function.constants)
                                        : value < function.register_count;
    case OperandKind::Upvalue: return is_index(value, function.upvalues);
    case OperandKind::Count: return value >= 0;
    case OperandKind::OpenCount: return value >= kMultiple;
    case OperandKind::Target: return is_index(value, function.code);
    case OperandKind::Child: return is_index(value, function.children);
    case OperandKind::Template: return value == kNoTemplate || is_index(value, function.templates);
  }
  return false;
}

// The end of the run of registers that an instruction uses beyond those it names.
std::int64_t range_end(const BaseInstruction& instruction) {
  const std::int64_t a = instruction.a;
  const std::int64_t b = instruction.b;
  const std::int64_t c = instruction.c;
  switch (instruction.op) {
    case Opcode::LoadNil:
    case Opcode::Return: return a + b;
    case Opcode::GetMethod: return a + 2;
    case Opcode::InitList:
    case Opcode::TailCall: return a + 1 + b;
    case Opcode::Concat: return b + c;
    case Opcode::Call: return a + std::max(b + 1, c);
    case Opcode::Vararg: return a + c;
    case Opcode::ForPrepare:
    case Opcode::ForLoop:
    case Opcode::IteratePrepare: return a + 4;
    case Opcode::IterateCall: return a + 4 + std::max<std::int64_t>(b, 3);
    case Opcode::IterateLoop: return a + 5;
    default: return 0;
  }
}

bool is_valid_instruction(const BaseInstruction& instruction, const FunctionImage& function) {
  if (static_cast<int>(instruction.op) >= kOpcodeCount) return false;
  const OpcodeFormat& format = format_of(instruction.op);
  return is_valid_operand(format.a, instruction.a, function) &&
         is_valid_operand(format.b, instruction.b, function) &&
         is_valid_operand(format.c, instruction.c, function) &&
         instruction.live <= function.register_count &&
         range_end(instruction) <= function.register_count;
}

// Passes one value, with all that it contains.
bool is_valid_packed_value(ByteReader& in, bool is_key, int depth) {
  const PackedValue value = take_packed_value(in);
  if (const auto* number = std::get_if<double>(&value)) return !is_key || !std::isnan(*number);
  const auto* table = std::get_if<PackedHeader>(&value);
  if (table == nullptr) return !is_key || !std::holds_alternative<std::monostate>(value);
  bool valid = depth < kMaxChunkDepth;
  for (std::uint64_t item = 0; valid && item < table->items; ++item) {
    valid = is_valid_packed_value(in, false, depth + 1);
  }
  for (std::uint64_t key = 0; valid && key < table->keys; ++key) {
    valid =
        is_valid_packed_value(in, true, depth + 1) && is_valid_packed_value(in, false, depth + 1);
  }
  return valid;
}

bool is_packed_table(std::int32_t index, const FunctionImage& function, const ChunkImage& chunk) {
  if (!is_string_constant(index, function)) return false;
  const auto id = static_cast<std::size_t>(std::get<StringId>(function.constants[index]));
  ByteReader in(chunk.strings[id], kMalformed);
  try {
    return chunk.strings[id].starts_with(static_cast<char>(ConstantTag::Table)) &&
           is_valid_packed_value(in, false, 0);
  } catch (const Refusal&) {
    return false;
  }
}

bool is_name(StringId id, const ChunkImage& chunk) {
  return id == StringId::None || is_index(static_cast<std::int64_t>(id), chunk.strings);
}

bool has_valid_names(const FunctionImage& function, const ChunkImage& chunk) {
  const auto named = [&](const auto& entry) { return is_name(entry.name, chunk); };
  const auto valid_constant = [&](const ConstantImage& constant) {
    const auto* id = std::get_if<StringId>(&constant);
    return id == nullptr || (*id != StringId::None && is_name(*id, chunk));
  };
  const auto valid_operand_name = [&](const OperandNameImage& entry) {
    return named(entry) && entry.kind <= NameKind::Constant;
  };
  return named(function) && std::ranges::all_of(function.upvalues, named) &&
         std::ranges::all_of(function.locals, named) &&
         std::ranges::all_of(function.operand_names, valid_operand_name) &&
         std::ranges::all_of(function.constants, valid_constant);
}

bool is_valid_function(const FunctionImage& function, const ChunkImage& chunk) {
  if (function.code.empty() || function.code.back().op != Opcode::Return ||
      (!function.lines.empty() && function.lines.size() != function.code.size()) ||
      function.parameter_count > function.register_count ||
      function.upvalues.size() > kMaxUpvalues || !has_valid_names(function, chunk)) {
    return false;
  }
  for (const BaseInstruction& instruction : function.code) {
    if (!is_valid_instruction(instruction, function)) return false;
    if (makes_packed_table(instruction) && !is_packed_table(instruction.c, function, chunk)) {
      return false;
    }
  }
  for (const TemplateImage& shape : function.templates) {
    if (shape.keys.size() > kMaxTemplateKeys) return false;
    for (const std::int32_t key : shape.keys) {
      if (!is_string_constant(key, function)) return false;
    }
  }
  for (const FunctionImage& child : function.children) {
    for (const UpvalueImage& upvalue : child.upvalues) {
      const auto kind =
          upvalue.capture.from_register ? OperandKind::Register : OperandKind::Upvalue;
      if (!is_valid_operand(kind, upvalue.capture.index, function)) return false;
    }
    if (!is_valid_function(child, chunk)) return false;
  }
  return true;
}

}  // namespace

bool is_well_formed(const ChunkImage& chunk) {
  return is_name(chunk.source, chunk) && is_valid_function(chunk.main, chunk);
}

}  // namespace perilune
