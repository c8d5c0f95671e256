#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "vm/chunk/bytes.h"
#include "vm/chunk/chunk_format.h"
#include "vm/chunk/chunk_layout.h"

namespace perilune {
namespace {

// Errors in stripped code still name keys, as stock Lua's do. They name no variable, not even _ENV.
FunctionImage stripped_tables(const FunctionImage& function) {
  FunctionImage tables;
  for (OperandNameImage operand : function.operand_names) {
    if (operand.kind == NameKind::Global) operand.kind = NameKind::Field;
    if (operand.kind == NameKind::Upvalue) operand.name = StringId::None;
    if (operand.kind != NameKind::Local) tables.operand_names.push_back(operand);
  }
  return tables;
}

// Strings are renumbered in order of first use, so those that only debug information needs are left
// out of a stripped chunk.
class BodyWriter {
 public:
  BodyWriter(const ChunkImage& chunk, bool strip)
      : chunk_(chunk), strip_(strip), numbers_(chunk.strings.size()) {}

  std::string write() {
    put_name(chunk_.source);
    put_function(chunk_.main);
    std::string body;
    put_unsigned(body, string_count_);
    body.reserve(body.size() + strings_.size() + out_.size());
    body.append(strings_).append(out_);
    return body;
  }

 private:
  void put_byte(int value) { out_.push_back(static_cast<char>(value)); }
  void put_count(std::uint64_t value) { put_unsigned(out_, value); }
  void put_signed(std::int64_t value) { put_zigzag(out_, value); }

  std::uint32_t number_of(StringId id) {
    if (id == StringId::None) return 0;
    const auto index = static_cast<std::size_t>(id);
    if (numbers_[index] == 0) add_string(index);
    return numbers_[index];
  }
  void add_string(std::size_t index) {
    numbers_[index] = ++string_count_;
    put_unsigned(strings_, chunk_.strings[index].size());
    strings_ += chunk_.strings[index];
  }

  void put_string(StringId id) { put_count(number_of(id)); }
  void put_name(StringId id) { put_string(strip_ ? StringId::None : id); }

  void put_constant(const ConstantImage& constant) {
    const auto put_tag = [this](ConstantTag tag) { put_byte(static_cast<int>(tag)); };
    if (const auto* boolean = std::get_if<bool>(&constant)) {
      put_tag(*boolean ? ConstantTag::True : ConstantTag::False);
    } else if (const auto* integer = std::get_if<std::int64_t>(&constant)) {
      put_tag(ConstantTag::Integer);
      put_signed(*integer);
    } else if (const auto* number = std::get_if<double>(&constant)) {
      put_tag(ConstantTag::Float);
      put_fixed(out_, std::bit_cast<std::uint64_t>(*number), sizeof(double));
    } else if (const auto* id = std::get_if<StringId>(&constant)) {
      put_tag(ConstantTag::String);
      put_string(*id);
    } else {
      put_tag(ConstantTag::Nil);
    }
  }

  void put_code(const std::vector<BaseInstruction>& code) {
    put_count(code.size());
    Room room(out_, code.size() * (4 + 2 * Room::kMostNumberBytes));
    for (const BaseInstruction instruction : code) {
      room.push_back(static_cast<char>(instruction.op));
      room.push_back(static_cast<char>(instruction.a));
      room.push_back(static_cast<char>(instruction.flag));
      room.push_back(static_cast<char>(instruction.live));
      put_zigzag(room, instruction.b);
      put_zigzag(room, instruction.c);
    }
  }

  void put_function(const FunctionImage& function) {
    put_name(function.name);
    put_signed(function.first_line);
    put_signed(function.last_line);
    put_byte(function.parameter_count);
    put_byte(function.register_count);
    put_byte(function.is_vararg ? 1 : 0);

    put_code(function.code);
    put_count(function.constants.size());
    for (const ConstantImage& constant : function.constants) put_constant(constant);
    put_count(function.templates.size());
    for (const TemplateImage& shape : function.templates) {
      put_count(shape.keys.size());
      for (const std::int32_t key : shape.keys) put_signed(key);
      put_count(shape.other_keys);
    }
    put_count(function.upvalues.size());
    for (const UpvalueImage& upvalue : function.upvalues) {
      put_byte(upvalue.capture.from_register ? 1 : 0);
      put_byte(upvalue.capture.index);
      put_name(upvalue.name);
    }
    put_count(function.children.size());
    for (const FunctionImage& child : function.children) put_function(child);

    if (strip_) return put_debug_tables(stripped_tables(function));
    put_debug_tables(function);
  }

  void put_debug_tables(const FunctionImage& function) {
    const std::size_t numbers =
        3 + function.lines.size() + (3 * (function.locals.size() + function.operand_names.size()));
    Room room(out_, numbers * Room::kMostNumberBytes);
    put_unsigned(room, function.lines.size());
    std::int64_t previous = function.first_line;
    for (const std::int32_t line : function.lines) {
      put_zigzag(room, line - previous);
      previous = line;
    }
    put_unsigned(room, function.locals.size());
    for (const LocalImage& local : function.locals) {
      put_unsigned(room, number_of(local.name));
      put_unsigned(room, local.first);
      put_unsigned(room, local.end);
    }
    put_unsigned(room, function.operand_names.size());
    for (const OperandNameImage& operand : function.operand_names) {
      put_unsigned(room, operand.instruction);
      room.push_back(static_cast<char>(operand.operand_register));
      room.push_back(static_cast<char>(operand.kind));
      put_unsigned(room, number_of(operand.name));
    }
  }

  const ChunkImage& chunk_;
  bool strip_;
  std::vector<std::uint32_t> numbers_;  // by StringId, from 1; 0 if not written yet
  std::uint32_t string_count_ = 0;
  std::string strings_;
  std::string out_;
};

}  // namespace

std::string write_chunk(const ChunkImage& chunk, bool strip) {
  const std::string body = BodyWriter(chunk, strip).write();
  std::string out;
  for (const HeaderField& field : kHeaderFields) out += field.bytes;
  put_fixed(out, kChunkVersion, 1);
  put_fixed(out, body.size(), kBodySizeBytes);
  put_fixed(out, chunk_checksum(body), kChecksumBytes);
  out += body;
  return out;
}

}  // namespace perilune
