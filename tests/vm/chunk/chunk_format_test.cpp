#include "vm/chunk/chunk_format.h"

#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <iterator>
#include <set>

#include "vm/chunk/chunk_layout.h"
#include "vm/chunk/disassembler.h"
#include "vm/compiler/compiler.h"

namespace perilune {
namespace {

constexpr std::size_t kStandardHeaderSize = 31;
constexpr std::size_t kVersionOffset = 42;
constexpr std::size_t kBodyOffset = 55;

std::string fixture(const std::string& name) {
  std::ifstream file(FIXTURE_FOLDER "/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

ChunkImage sample() {
  return compiler::compile(fixture("version_1.lua"), {"@sample.lua", "sample.lua"}).value();
}

std::string refusal(std::string_view bytes) {
  return std::string(read_chunk(bytes).status().message());
}

void collect_opcodes(const FunctionImage& function, std::set<Opcode>& opcodes) {
  for (const BaseInstruction& instruction : function.code) opcodes.insert(instruction.op);
  for (const FunctionImage& child : function.children) collect_opcodes(child, opcodes);
}

TEST(ChunkFormat, RoundTrips) {
  const ChunkImage original = sample();
  const std::string bytes = write_chunk(original, false);
  const ChunkImage copy = read_chunk(bytes + "what follows is ignored").value();
  EXPECT_EQ(disassemble(copy), disassemble(original));
  EXPECT_EQ(copy.main.locals.size(), original.main.locals.size());
  EXPECT_EQ(copy.main.operand_names.size(), original.main.operand_names.size());
  EXPECT_EQ(write_chunk(copy, false), bytes);
}

TEST(ChunkFormat, StrippingLeavesOnlyWhatRuns) {
  const std::string bytes = write_chunk(sample(), true);
  for (const char* name : {"sample.lua", "Counter", "amount", "_ENV"}) {
    EXPECT_EQ(bytes.find(name), std::string::npos) << name;
  }
  const ChunkImage stripped = read_chunk(bytes).value();
  EXPECT_EQ(stripped.source, StringId::None);
  EXPECT_TRUE(stripped.main.lines.empty());
  EXPECT_EQ(stripped.main.code, sample().main.code);
  EXPECT_EQ(stripped.main.children.at(0).first_line, 6);
}

TEST(ChunkFormat, Version1StillLoads) {
  const ChunkImage chunk = read_chunk(fixture("version_1.chunk")).value();
  std::set<Opcode> opcodes;
  collect_opcodes(chunk.main, opcodes);
  EXPECT_EQ(opcodes.size(), 53);
  EXPECT_EQ(disassemble_instruction(chunk, chunk.main, 2), R"(InitField r1 "step" 2 flag=0)");
  EXPECT_EQ(disassemble_instruction(chunk, chunk.main.children.at(0), 2), "Multiply r3 r1 r3");
}

TEST(ChunkFormat, EveryTruncationSaysSo) {
  const std::string bytes = write_chunk(sample(), false);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_EQ(refusal(bytes.substr(0, size)), "truncated chunk") << size;
  }
}

TEST(ChunkFormat, DamageToAnyByteIsRefused) {
  const std::string bytes = write_chunk(sample(), false);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string damaged = bytes;
    damaged[i] ^= 1;
    ASSERT_NE(refusal(damaged), "") << i;
  }
}

TEST(ChunkFormat, OtherFormatsAreNamed) {
  std::string bytes = write_chunk(sample(), false);
  EXPECT_EQ(refusal(bytes.substr(0, kStandardHeaderSize) + "\x01\x80\x80\x80"),
            "compiled by luac or another Lua; Perilune needs the source");
  EXPECT_EQ(refusal("\x1bLuaS"), "version mismatch");
  bytes[kVersionOffset] = 2;
  EXPECT_EQ(refusal(bytes), "chunk format 2 needs a later Perilune");
}

TEST(ChunkFormat, IndicesOutOfRangeAreRefused) {
  const std::function<void(FunctionImage&)> faults[] = {
      [](FunctionImage& main) { main.register_count = 2; },
      [](FunctionImage& main) { main.constants.pop_back(); },
      [](FunctionImage& main) { main.templates.clear(); },
      [](FunctionImage& main) { main.upvalues.clear(); },
      [](FunctionImage& main) { main.children.pop_back(); },
      [](FunctionImage& main) { main.lines.pop_back(); },
      [](FunctionImage& main) { main.code.back().op = Opcode::Move; },
      [](FunctionImage& main) { main.code.front().op = static_cast<Opcode>(kOpcodeCount); },
      [](FunctionImage& main) { main.code.front() = {.op = Opcode::Jump, .c = 1000}; },
  };
  for (const auto& fault : faults) {
    ChunkImage chunk = sample();
    fault(chunk.main);
    EXPECT_EQ(refusal(write_chunk(chunk, false)), "malformed chunk");
  }
}

TEST(ChunkFormat, PackedTablesAreVerified) {
  const auto refusal_of = [](std::string packed) {
    ChunkImage chunk;
    chunk.strings.push_back(std::move(packed));
    chunk.main.register_count = 1;
    chunk.main.constants.emplace_back(StringId{0});
    chunk.main.code = {{.op = Opcode::NewTable, .flag = 1, .live = 1, .b = kNoTemplate},
                       {.op = Opcode::Return}};
    return refusal(write_chunk(chunk, false));
  };
  EXPECT_EQ(refusal_of({6, 1, 1, 0, 2, 1}), "");                 // { nil, [true] = false }
  EXPECT_EQ(refusal_of({6, 1, 1, 0, 2}), "malformed chunk");     // a value is missing
  EXPECT_EQ(refusal_of({6, 1, 1, 0, 0, 1}), "malformed chunk");  // the key is nil
  EXPECT_EQ(refusal_of({6, 1, 0, 7}), "malformed chunk");        // no such tag
  EXPECT_EQ(refusal_of({2}), "malformed chunk");                 // no table
}

TEST(ChunkFormat, AnyBodyWithARightChecksumIsReadOrRefused) {
  const std::string bytes = write_chunk(sample(), true);
  for (std::size_t i = kBodyOffset; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(~changed[i]);
    const std::uint32_t checksum = chunk_checksum(std::string_view(changed).substr(kBodyOffset));
    for (int j = 0; j < kChecksumBytes; ++j) {
      changed[kBodyOffset - kChecksumBytes + j] = static_cast<char>(checksum >> (8 * j));
    }
    const std::string reason = refusal(changed);
    ASSERT_TRUE(reason.empty() || reason == "malformed chunk") << reason;
  }
}

}  // namespace
}  // namespace perilune
