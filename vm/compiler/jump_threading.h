// Shortens the paths through a finished function: a jump to a jump goes straight to the end of the
// chain, and a jump to a return becomes that return. No instruction moves, so the debug tables
// hold.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/code/bytecode.h"

namespace perilune::compiler {

void thread_jumps(std::span<BaseInstruction> code, std::span<std::int32_t> lines);

}  // namespace perilune::compiler
