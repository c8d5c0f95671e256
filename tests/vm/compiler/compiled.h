// Compiles a test's source, and shows the result as text.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "vm/chunk/disassembler.h"
#include "vm/compiler/compiler.h"

namespace perilune::compiler {

inline absl::StatusOr<ChunkImage> try_compile(std::string_view source) {
  return compile(source, {.chunk_name = "=test", .display_name = "test"});
}

inline ChunkImage compiled(std::string_view source) {
  auto chunk = try_compile(source);
  EXPECT_TRUE(chunk.ok()) << chunk.status().message();
  return chunk.ok() ? *std::move(chunk) : ChunkImage();
}

// Empty if the source compiles.
inline std::string error_of(std::string_view source) {
  return std::string(try_compile(source).status().message());
}

inline std::string text_of(const ChunkImage& chunk, StringId id) {
  return id == StringId::None ? "?" : chunk.strings.at(static_cast<std::size_t>(id));
}

// The code of a function with parameters `a`, `b` and `c` and the upvalue `up`, without its last
// Return, as in "Move r0 r1; Jump @0".
inline std::string code_of(const std::string& body) {
  const ChunkImage chunk = compiled("local up; return function(a, b, c, ...) " + body + " end");
  const FunctionImage& function = chunk.main.children.at(0);
  std::string text;
  for (std::size_t i = 0; i + 1 < function.code.size(); ++i) {
    text.append(i == 0 ? "" : "; ").append(disassemble_instruction(chunk, function, i));
  }
  return text;
}

inline std::string repeated(std::string_view text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

}  // namespace perilune::compiler
