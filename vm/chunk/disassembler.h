// Lists base instructions as text, for tests and for debugging the compiler.
#pragma once

#include <cstddef>
#include <string>

#include "runtime/code/chunk_image.h"

namespace perilune {

// As in `GetIndex r1 r0 "x"`. Constants are shown by value, and jump targets as `@7`.
std::string disassemble_instruction(const ChunkImage& chunk, const FunctionImage& function,
                                    std::size_t index);

// Every function, with the index, line and live registers of each instruction.
std::string disassemble(const ChunkImage& chunk);

}  // namespace perilune
