#include "vm/compiler/jump_threading.h"

namespace perilune::compiler {
namespace {

// Later jumps are threaded first, so only backward chains take more than one hop. They may be
// cycles.
constexpr int kMaxHops = 16;

}  // namespace

void thread_jumps(std::span<BaseInstruction> code, std::span<std::int32_t> lines) {
  for (auto here = static_cast<std::int32_t>(code.size()); here-- > 0;) {
    BaseInstruction& jump = code[here];
    if (jump.op < Opcode::Jump || jump.op > Opcode::JumpIfGreaterEqual) continue;
    for (int hops = 0; hops < kMaxHops && code[jump.c].op == Opcode::Jump; ++hops) {
      jump.c = code[jump.c].c;
    }
  }
  for (std::int32_t here = 1; here < std::ssize(code); ++here) {
    const BaseInstruction jump = code[here];
    if (jump.op != Opcode::Jump || jump.c <= here) continue;
    const BaseInstruction& target = code[jump.c];
    // A line hook must not miss the jump, nor a return hook find a variable in a dead register.
    const bool is_unseen = lines[here] == lines[jump.c] || lines[here] == lines[here - 1];
    if (target.op == Opcode::Return && target.b != kMultiple && is_unseen &&
        target.live == jump.live) {
      code[here] = target;
      lines[here] = lines[jump.c];
    }
  }
}

}  // namespace perilune::compiler
