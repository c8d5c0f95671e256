// Checks each instruction's `live` against the flow of values, over the whole language test suite.
#include <glob.h>

#include <algorithm>
#include <bitset>
#include <fstream>
#include <iterator>
#include <optional>
#include <vector>

#include "tests/vm/compiler/compiled.h"
#include "vm/chunk/opcode_formats.h"
#include "vm/chunk/verifier.h"

namespace perilune::compiler {
namespace {

using Registers = std::bitset<kMaxRegisters + 1>;

Registers below(int end) { return ~(~Registers() << std::max(end, 0)); }
Registers run_of(int first, int count) { return below(count) << first; }

struct Effect {
  Registers reads;
  Registers writes;
  Registers loses;
};

Effect effect_of(const FunctionImage& function, std::size_t index) {
  const auto [op, a, flag, live, b, c] = function.code[index];
  // The fixed part of an open list ends where the instruction before it left its values.
  const auto values = [&, b = b](int first) {
    return run_of(first, b == kMultiple ? function.code[index - 1].a - first : b);
  };
  const OpcodeFormat& format = format_of(op);
  Registers operands;
  for (const auto& [kind, value] : {std::pair(format.b, b), std::pair(format.c, c)}) {
    if ((kind == OperandKind::Register || kind == OperandKind::Either) && value >= 0) {
      operands.set(value);
    }
  }
  switch (op) {
    case Opcode::LoadNil: return {{}, run_of(a, b), {}};
    case Opcode::GetMethod: return {operands, run_of(a, 2), {}};
    case Opcode::InitList: return {run_of(a, 1) | values(a + 1), {}, ~below(a + 1)};
    case Opcode::Concat: return {run_of(b, c), run_of(a, 1), ~below(b)};
    case Opcode::Call:
    case Opcode::TailCall: return {run_of(a, 1) | values(a + 1), run_of(a, c), ~below(a)};
    case Opcode::Return: return {values(a), {}, {}};
    case Opcode::Vararg: return {{}, run_of(a, c), {}};
    case Opcode::ForPrepare:
    case Opcode::ForLoop: return {run_of(a, 3), run_of(a + 3, 1), {}};
    case Opcode::IteratePrepare: return {run_of(a, 4), {}, {}};
    case Opcode::IterateCall: return {run_of(a, 4), run_of(a + 4, b), {}};
    case Opcode::IterateLoop: return {run_of(a + 4, function.code[index - 1].b), {}, {}};
    case Opcode::Jump:
    case Opcode::SetUpvalueField: return {operands, {}, {}};
    case Opcode::SetUpvalue:
    case Opcode::SetIndex:
    case Opcode::InitField:
    case Opcode::Close:
    case Opcode::MarkToClose: return {operands.set(a), {}, {}};
    default:
      if (format.c == OperandKind::Target && op != Opcode::MoveAndJumpIf) {
        return {operands.set(a), {}, {}};
      }
      return {operands, run_of(a, 1), {}};
  }
}

// The registers that hold a value on every path to each instruction; nothing if there is no path.
std::vector<std::optional<Registers>> held_registers(const FunctionImage& function) {
  std::vector<std::optional<Registers>> held(function.code.size());
  std::vector<std::size_t> work;
  const auto reach = [&](std::size_t index, Registers registers) {
    registers &= held[index].value_or(registers);
    if (held[index] != registers) work.push_back(index);
    held[index] = registers;
  };
  for (reach(0, below(function.parameter_count)); !work.empty();) {
    const std::size_t index = work.back();
    work.pop_back();
    const BaseInstruction& instruction = function.code[index];
    const Effect effect = effect_of(function, index);
    const Registers kept = *held[index] & below(instruction.live) & ~effect.loses;
    const Opcode op = instruction.op;
    const bool may_jump = format_of(op).c == OperandKind::Target;
    if (may_jump) reach(instruction.c, op == Opcode::ForPrepare ? kept : kept | effect.writes);
    if (op != Opcode::Jump && op != Opcode::Return && op != Opcode::IteratePrepare) {
      reach(index + 1, may_jump && op != Opcode::ForPrepare ? kept : kept | effect.writes);
    }
  }
  return held;
}

void check_live_registers(const ChunkImage& chunk, const FunctionImage& function) {
  const auto held = held_registers(function);
  for (std::size_t i = 0; i < function.code.size(); ++i) {
    if (!held[i]) continue;
    const Effect effect = effect_of(function, i);
    const Registers live = below(function.code[i].live);
    const auto is_active = [i](const LocalImage& local) {
      return local.first <= i && i < local.end;
    };
    const Registers locals =
        below(static_cast<int>(std::ranges::count_if(function.locals, is_active)));
    const auto place = [&] {
      return "line " + std::to_string(function.lines[i]) + ": " +
             disassemble_instruction(chunk, function, i);
    };
    ASSERT_TRUE(((effect.reads | locals) & ~*held[i]).none()) << "a value was lost, " << place();
    ASSERT_TRUE(((effect.reads | effect.writes | locals) & ~live).none()) << "too few, " << place();
    ASSERT_TRUE((live & ~(*held[i] | effect.writes)).none()) << "too many, " << place();
  }
  for (const FunctionImage& child : function.children) check_live_registers(chunk, child);
}

TEST(LiveRegisters, AreExactThroughoutTheLanguageTests) {
  glob_t scripts{};
  ASSERT_EQ(glob(LUA_TEST_FOLDER "/*/*.lua", 0, nullptr, &scripts), 0);
  for (std::size_t i = 0; i < scripts.gl_pathc; ++i) {
    SCOPED_TRACE(scripts.gl_pathv[i]);
    std::ifstream file(scripts.gl_pathv[i]);
    const ChunkImage chunk = compiled(std::string(std::istreambuf_iterator<char>(file), {}));
    EXPECT_TRUE(is_well_formed(chunk));
    check_live_registers(chunk, chunk.main);
  }
  globfree(&scripts);
}

TEST(LiveRegisters, AResultIsNotLiveWhileItsOperandsAreComputed) {
  const ChunkImage chunk = compiled("local a = -f(g()) + 1");
  std::vector<int> live;
  for (const BaseInstruction& instruction : chunk.main.code) live.push_back(instruction.live);
  EXPECT_EQ(live, (std::vector<int>{1, 2, 2, 1, 1, 1, 1}));
}

}  // namespace
}  // namespace perilune::compiler
