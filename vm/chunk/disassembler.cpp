#include "vm/chunk/disassembler.h"

#include <array>

#include "runtime/numerals/numerals.h"
#include "vm/chunk/opcode_formats.h"

namespace perilune {
namespace {

const std::string& text_of(const ChunkImage& chunk, StringId id) {
  return chunk.strings[static_cast<std::size_t>(id)];
}

std::string show_constant(const ChunkImage& chunk, const ConstantImage& constant) {
  if (const auto* boolean = std::get_if<bool>(&constant)) return *boolean ? "true" : "false";
  if (const auto* integer = std::get_if<std::int64_t>(&constant)) return std::to_string(*integer);
  if (const auto* id = std::get_if<StringId>(&constant)) return '"' + text_of(chunk, *id) + '"';
  if (const auto* number = std::get_if<double>(&constant)) {
    std::array<char, kMaxNumberText> text{};
    return {text.data(), format_float(*number, text.data())};
  }
  return "nil";
}

std::string show_operand(const ChunkImage& chunk, const FunctionImage& function, OperandKind kind,
                         std::int32_t value) {
  const auto prefixed = [value](char prefix) { return prefix + std::to_string(value); };
  switch (kind) {
    case OperandKind::Either:
      if (!is_constant_operand(value)) return prefixed('r');
      return show_constant(chunk, function.constants[constant_index(value)]);
    case OperandKind::Constant:
    case OperandKind::String: return show_constant(chunk, function.constants[value]);
    case OperandKind::Register:
    case OperandKind::RangeStart: return prefixed('r');
    case OperandKind::Upvalue: return prefixed('u');
    case OperandKind::Target: return prefixed('@');
    case OperandKind::Child: return prefixed('f');
    case OperandKind::Template: return value == kNoTemplate ? "-" : prefixed('t');
    default: return value == kMultiple ? "*" : std::to_string(value);
  }
}

void list_function(const ChunkImage& chunk, const FunctionImage& function, std::string& out) {
  out += "function ";
  out += function.name == StringId::None ? "?" : text_of(chunk, function.name);
  out += " at line " + std::to_string(function.first_line) + ", " +
         std::to_string(function.register_count) + " registers\n";
  for (std::size_t i = 0; i < function.code.size(); ++i) {
    out += std::to_string(i);
    out += function.lines.empty() ? "\t-" : "\tline " + std::to_string(function.lines[i]);
    out += "\tlive " + std::to_string(function.code[i].live) + '\t' +
           disassemble_instruction(chunk, function, i) + '\n';
  }
  for (const FunctionImage& child : function.children) list_function(chunk, child, out);
}

}  // namespace

std::string disassemble_instruction(const ChunkImage& chunk, const FunctionImage& function,
                                    std::size_t index) {
  const BaseInstruction& instruction = function.code[index];
  const OpcodeFormat& format = format_of(instruction.op);
  std::string text(format.name);
  const auto add = [&](OperandKind kind, std::int32_t value) {
    if (kind != OperandKind::Unused) text += ' ' + show_operand(chunk, function, kind, value);
  };
  add(format.a, instruction.a);
  add(format.b, instruction.b);
  add(format.c, instruction.c);
  if (format.has_flag || makes_packed_table(instruction))
    text += " flag=" + std::to_string(instruction.flag);
  return text;
}

std::string disassemble(const ChunkImage& chunk) {
  std::string out;
  list_function(chunk, chunk.main, out);
  return out;
}

}  // namespace perilune
