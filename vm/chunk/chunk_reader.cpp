#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "vm/chunk/bytes.h"
#include "vm/chunk/chunk_format.h"
#include "vm/chunk/chunk_layout.h"
#include "vm/chunk/verifier.h"

namespace perilune {
namespace {

constexpr const char* kTruncated = "truncated chunk";

class BodyReader {
 public:
  explicit BodyReader(std::string_view body) : in_(body, kMalformed) {}

  ChunkImage read() {
    ChunkImage chunk;
    take_list(chunk.strings, [this](std::string& text) { text = in_.take(in_.take_unsigned()); });
    chunk.source = take_name();
    take_function(chunk.main, 0);
    if (in_.remaining() != 0 || !is_well_formed(chunk)) throw Refusal{kMalformed};
    return chunk;
  }

 private:
  std::int32_t take_int32() { return static_cast<std::int32_t>(in_.take_signed()); }
  std::uint32_t take_uint32() { return static_cast<std::uint32_t>(in_.take_unsigned()); }
  StringId take_name() { return static_cast<StringId>(take_uint32() - 1); }

  // Every element takes at least a byte, which bounds what a false count can allocate.
  template <typename Element, typename Take>
  void take_list(std::vector<Element>& list, Take take_element) {
    const std::uint64_t count = in_.take_unsigned();
    if (count > in_.remaining()) throw Refusal{kMalformed};
    list.resize(count);
    for (Element& element : list) take_element(element);
  }

  ConstantImage take_constant() {
    switch (static_cast<ConstantTag>(in_.take_byte())) {
      case ConstantTag::Nil: return std::monostate();
      case ConstantTag::False: return false;
      case ConstantTag::True: return true;
      case ConstantTag::Integer: return in_.take_signed();
      case ConstantTag::Float: return std::bit_cast<double>(in_.take_fixed(sizeof(double)));
      case ConstantTag::String: return take_name();
      case ConstantTag::Table: break;
    }
    throw Refusal{kMalformed};
  }

  void take_function(FunctionImage& function, int depth) {
    if (depth > kMaxChunkDepth) throw Refusal{kMalformed};
    function.name = take_name();
    function.first_line = take_int32();
    function.last_line = take_int32();
    function.parameter_count = in_.take_byte();
    function.register_count = in_.take_byte();
    function.is_vararg = in_.take_byte() != 0;

    take_list(function.code, [this](BaseInstruction& instruction) {
      instruction.op = static_cast<Opcode>(in_.take_byte());
      instruction.a = in_.take_byte();
      instruction.flag = in_.take_byte();
      instruction.live = in_.take_byte();
      instruction.b = take_int32();
      instruction.c = take_int32();
    });
    take_list(function.constants, [this](ConstantImage& constant) { constant = take_constant(); });
    take_list(function.templates, [this](TemplateImage& shape) {
      take_list(shape.keys, [this](std::int32_t& key) { key = take_int32(); });
      shape.other_keys = take_uint32();
    });
    take_list(function.upvalues, [this](UpvalueImage& upvalue) {
      upvalue.capture.from_register = in_.take_byte() != 0;
      upvalue.capture.index = in_.take_byte();
      upvalue.name = take_name();
    });
    take_list(function.children, [&](FunctionImage& child) { take_function(child, depth + 1); });
    take_debug_tables(function);
  }

  void take_debug_tables(FunctionImage& function) {
    std::int32_t previous = function.first_line;
    take_list(function.lines, [&](std::int32_t& line) {
      previous = line = static_cast<std::int32_t>(std::int64_t{previous} + take_int32());
    });
    take_list(function.locals, [this](LocalImage& local) {
      local.name = take_name();
      local.first = take_uint32();
      local.end = take_uint32();
    });
    take_list(function.operand_names, [this](OperandNameImage& operand) {
      operand.instruction = take_uint32();
      operand.operand_register = in_.take_byte();
      operand.kind = static_cast<NameKind>(in_.take_byte());
      operand.name = take_name();
    });
  }

  ByteReader in_;
};

// Checks the header, and returns the body.
std::string_view unwrap_body(std::string_view bytes) {
  ByteReader in(bytes, kTruncated);
  for (const HeaderField& field : kHeaderFields) {
    const std::string_view found = in.take(std::min(field.bytes.size(), in.remaining()));
    if (!field.bytes.starts_with(found)) throw Refusal{field.mismatch};
  }
  if (const int version = in.take_byte(); version != kChunkVersion) {
    throw Refusal{"chunk format " + std::to_string(version) + " needs a later Perilune"};
  }
  const std::uint64_t size = in.take_fixed(kBodySizeBytes);
  const std::uint64_t checksum = in.take_fixed(kChecksumBytes);
  const std::string_view body = in.take(size);
  if (chunk_checksum(body) != checksum) throw Refusal{"damaged chunk: checksum mismatch"};
  return body;
}

}  // namespace

absl::StatusOr<ChunkImage> read_chunk(std::string_view bytes) {
  try {
    return BodyReader(unwrap_body(bytes)).read();
  } catch (const Refusal& refusal) {
    return absl::InvalidArgumentError(refusal.reason);
  }
}

}  // namespace perilune
