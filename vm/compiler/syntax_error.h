// The first error ends a compilation. It is thrown, and never leaves `compile`.
#pragma once

#include <string>

namespace perilune::compiler {

inline constexpr int kNoLine = 0;

struct SyntaxError {
  int line = kNoLine;
  std::string message;
};

inline constexpr const char* kTooManyRegisters = "function or expression needs too many registers";

}  // namespace perilune::compiler
