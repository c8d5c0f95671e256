// Operators on literals, evaluated while parsing.
//
// What folds also decides which `<const>` variables have no register, which the debug library can
// see. So this folds just what stock Lua does: nothing that raises an error, divides by zero, or
// gives NaN or a float zero.
#pragma once

#include "vm/compiler/ast.h"

namespace perilune::compiler {

// Each returns whether it replaced its first literal with the result.
bool fold_unary(Opcode op, Literal& operand);
bool fold_arithmetic(Opcode op, Literal& left, const Literal& right);

}  // namespace perilune::compiler
