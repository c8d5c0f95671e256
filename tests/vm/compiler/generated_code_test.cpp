#include "tests/vm/compiler/compiled.h"

namespace perilune::compiler {
namespace {

TEST(GeneratedCode, ResultsGoStraightToTheirVariable) {
  EXPECT_EQ(code_of("a = b + c * 2"), "Multiply r3 r2 2; Add r0 r1 r3");
  EXPECT_EQ(code_of("a = b.x.y"), R"(GetIndex r3 r1 "x"; GetIndex r0 r3 "y")");
  EXPECT_EQ(code_of("a = b > c"), "Less r0 r2 r1 flag=1");
  EXPECT_EQ(code_of("a = a or {}"), "JumpIf r0 @2 flag=1; NewTable r0 - 0");
}

TEST(GeneratedCode, AVariableIsNotWrittenWhileItMayStillBeRead) {
  EXPECT_EQ(code_of("a = {a}"), "NewTable r3 - 1; Move r4 r0; InitList r3 1 0; Move r0 r3");
  EXPECT_EQ(code_of("a = b.x or a"), R"(GetIndex r3 r1 "x"; MoveAndJumpIf r0 r3 @2 flag=1)");
  EXPECT_EQ(code_of("a, b = b, a"), "Move r3 r1; Move r1 r0; Move r0 r3");
  EXPECT_EQ(code_of("a[b], b = 1, 2"), "Move r3 r1; LoadConstant r1 2; SetIndex r0 r3 1");
}

TEST(GeneratedCode, ConstantsFold) {
  EXPECT_EQ(code_of("a = -(2^3 + 7 // 2) * (1 << 1)"), "LoadConstant r0 -22.0");
  EXPECT_EQ(code_of("a = not nil and 0x7fffffffffffffff + 1"),
            "LoadConstant r0 -9223372036854775808");
  EXPECT_EQ(code_of("local k <const> = 4; a = function() end; b = c % (k * k)"),
            "Closure r0 f0; Modulo r1 r2 16");
}

TEST(GeneratedCode, WhatCouldFailIsLeftToRunTime) {
  EXPECT_EQ(code_of("a = 1 // 0"), "FloorDivide r0 1 0");
  EXPECT_EQ(code_of("a = 1.5 | 1"), "BitOr r0 1.5 1");
  EXPECT_EQ(code_of("a = '1' + 1"), R"(Add r0 "1" 1)");
}

TEST(GeneratedCode, EqualNumbersOfDifferentTypesAreDifferentConstants) {
  EXPECT_EQ(compiled("return 1, 1.0, 1, 1000, 1e3, 1000, 1.0").main.constants.size(), 4);
}

TEST(GeneratedCode, ConditionsAreComparisonsThatJump) {
  EXPECT_EQ(code_of("if a < b and not (c == nil or 0 >= a) then a = b end"),
            "JumpIfLess r0 r1 @4 flag=0; JumpIfEqual r2 nil @4 flag=1; "
            "JumpIfLessEqual r0 0 @4 flag=1; Move r0 r1");
  EXPECT_EQ(code_of("a = b and 1 or 2"),
            "JumpIf r1 @3 flag=0; LoadConstant r0 1; Return r3 0 flag=0; LoadConstant r0 2");
}

TEST(GeneratedCode, JumpsToJumpsAreThreaded) {
  EXPECT_EQ(code_of("while true do if a then b = c end end"),
            "JumpIf r0 @0 flag=0; Move r1 r2; Jump @0");
  EXPECT_EQ(code_of("::x:: goto y ::y:: goto x").substr(0, 6), "Jump @");
}

TEST(GeneratedCode, AWhileLoopTestsAtTheBottom) {
  EXPECT_EQ(code_of("while a < b do\n a = a + 1\n end"),
            "JumpIfLess r0 r1 @3 flag=0; Add r0 r0 1; JumpIfLess r0 r1 @1 flag=1");
  EXPECT_EQ(code_of("while a < b do a = a + 1 end"),
            "Jump @2; Add r0 r0 1; JumpIfLess r0 r1 @1 flag=1");
}

TEST(GeneratedCode, AnEmptyForTakesOneInstructionAnIteration) {
  EXPECT_EQ(code_of("for i = 1, a do end"),
            "LoadConstant r3 1; Move r4 r0; LoadConstant r5 1; ForPrepare r3 @5 flag=1; "
            "ForLoop r3 @4 flag=1");
}

TEST(GeneratedCode, OnlyScopesWithOpenVariablesAreClosed) {
  EXPECT_EQ(code_of("repeat local x; if a then break end until b"),
            "LoadNil r3 1; JumpIf r0 @3 flag=1; JumpIf r1 @0 flag=0");
  EXPECT_EQ(code_of("while true do local x <close>; break end"),
            "LoadNil r3 1; MarkToClose r3; Close r3; Jump @6; Close r3; Jump @0");
}

TEST(GeneratedCode, ThereIsNoTailCallInTheScopeOfAClosingValue) {
  EXPECT_EQ(code_of("return a()"), "Move r3 r0; TailCall r3 0 flag=0; Return r3 * flag=0");
  EXPECT_EQ(code_of("for _ in a do return b() end").find("TailCall"), std::string::npos);
}

TEST(GeneratedCode, AnUpvalueIsReadAfterItsKey) {
  EXPECT_EQ(code_of("a = up[1 < 2]"), "Less r3 1 2 flag=1; GetUpvalue r4 u0; GetIndex r0 r4 r3");
}

TEST(GeneratedCode, AConstructorDescribesItsTable) {
  const ChunkImage chunk = compiled("return {1, x = {y = 1}, 2, y = 3, [4] = 5, x = 6, ...}");
  EXPECT_EQ(disassemble_instruction(chunk, chunk.main, 0), "NewTable r0 t0 2");
  EXPECT_EQ(chunk.main.templates.at(0).keys.size(), 2);
  EXPECT_EQ(chunk.main.templates.at(0).other_keys, 1);
  EXPECT_EQ(code_of("a = {x = 1, y = 2, x = 3}"),
            R"(NewTable r3 t0 0; InitField r3 "x" 1 flag=0; InitField r3 "y" 2 flag=1; )"
            R"(InitField r3 "x" 3 flag=0; Move r0 r3)");
}

TEST(GeneratedCode, RecordsOfADataFileShareTemplates) {
  const ChunkImage chunk = compiled("return {" + repeated("{x = 1, y = 2},", 1000) + "}");
  EXPECT_LT(chunk.main.templates.size(), 40);
}

}  // namespace
}  // namespace perilune::compiler
