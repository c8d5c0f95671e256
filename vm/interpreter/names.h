// What messages and the debug interface call chunks, operands and called functions.
#pragma once

#include <array>
#include <string_view>

#include "runtime/frame.h"

namespace perilune {

// The size is the ABI's, for `lua_Debug::short_src`. Ends in a NUL.
using SourceLabel = std::array<char, 60>;

// "app.lua" for "@app.lua", `[string "x = 1..."]` for source text, and "?" for none.
SourceLabel label_of_source(std::string_view chunk_name);
SourceLabel label_of_source(const String* chunk_name);

// As in "local 'x'". Both are null if there is no name.
struct VariableName {
  const char* kind = nullptr;
  const char* name = nullptr;
};

// `operand` is known by its address, among those of the frame's current instruction.
VariableName name_of_operand(const Frame& frame, const Value& operand);
// The function that `caller` is calling now.
VariableName name_of_callee(const Frame& caller);

}  // namespace perilune
