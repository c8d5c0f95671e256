#include <array>
#include <vector>

#include "tests/vm/compiler/compiled.h"

namespace perilune::compiler {
namespace {

std::string function_names(std::string_view source) {
  const ChunkImage chunk = compiled(source);
  std::string names;
  for (const FunctionImage& child : chunk.main.children) names += text_of(chunk, child.name) + ' ';
  return names;
}

std::string operand_names(std::string_view source) {
  constexpr std::array kKinds = {"local", "global", "field", "method", "upvalue", "constant"};
  const ChunkImage chunk = compiled(source);
  std::string names;
  for (const OperandNameImage& operand : chunk.main.operand_names) {
    names.append(kKinds.at(static_cast<std::size_t>(operand.kind))).append(" ");
    names.append(text_of(chunk, operand.name)).append("; ");
  }
  return names;
}

TEST(DebugTables, FunctionsAreNamedWhereTheyAreDefined) {
  EXPECT_EQ(function_names("function f() end function M.a.b() end function Parser:next() end"),
            "f M.a.b Parser:next ");
  EXPECT_EQ(function_names("local function f() end local g, h = function() end, function() end"),
            "f g h ");
  EXPECT_EQ(function_names("local M; M.x = function() end; M[1].y = function() end"), "M.x y ");
  EXPECT_EQ(function_names("return {run = function() end, function() end}, f(function() end)"),
            "run ? ? ");
}

TEST(DebugTables, TemporariesAreNamedAsErrorsNameThem) {
  EXPECT_EQ(operand_names("a.b:c()"), "global a; field b; method c; ");
  EXPECT_EQ(operand_names("local f, t; f(t[1] + t[f], f .. 'x')"),
            "field integer index; field ?; local f; local f; ");
  EXPECT_EQ(operand_names("('s')()"), "constant s; ");
  EXPECT_EQ(operand_names("local _ENV = {}; x()"), "global x; ");
  EXPECT_EQ(operand_names("(a or b)()"), "");
  EXPECT_EQ(operand_names("(a and nil or b)()"), "global b; ");
}

TEST(DebugTables, InstructionsHaveStockLuasLines) {
  using Lines = std::vector<std::int32_t>;
  EXPECT_EQ(compiled("x = a\n+\nb").main.lines, (Lines{2, 3, 2, 3, 3}));
  EXPECT_EQ(compiled("f\n(\n1\n)").main.lines, (Lines{1, 4, 2, 4}));
  EXPECT_EQ(compiled("function a.b()\nend\n\n").main.lines, (Lines{1, 2, 1, 2}));
  EXPECT_EQ(compiled("--[[\r\n\n\r\r]] x = [[\n]]").main.lines, (Lines{5, 5}));
}

TEST(DebugTables, LocalsAreListedWithTheirRanges) {
  const ChunkImage chunk = compiled("local a = 1; do local k <const> = 2; local b = k; b = a end");
  ASSERT_EQ(chunk.main.locals.size(), 2);
  EXPECT_EQ(text_of(chunk, chunk.main.locals[1].name), "b");
  EXPECT_EQ(chunk.main.locals[0].first, 1);
  EXPECT_EQ(chunk.main.locals[0].end, 4);
  EXPECT_EQ(chunk.main.locals[1].first, 2);
  EXPECT_EQ(chunk.main.locals[1].end, 3);
}

TEST(DebugTables, UpvaluesAreNumberedByFirstUse) {
  const ChunkImage chunk = compiled("local a, b; return function() return b, x, a, b end");
  const auto& upvalues = chunk.main.children.at(0).upvalues;
  ASSERT_EQ(upvalues.size(), 3);
  EXPECT_EQ(upvalues[0].capture, (Capture{true, 1}));
  EXPECT_EQ(upvalues[1].capture, (Capture{false, 0}));
  EXPECT_EQ(text_of(chunk, upvalues[2].name), "a");
}

}  // namespace
}  // namespace perilune::compiler
