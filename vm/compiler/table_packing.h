// Writing a constructor of literals in the form of vm/chunk/packed_table.h.
#pragma once

#include <optional>
#include <string>

#include "vm/compiler/ast.h"

namespace perilune::compiler {

// Nothing if running the constructor could raise an error or call a function, or if the order of
// its stores could matter.
std::optional<std::string> pack_table(const Table& table);

}  // namespace perilune::compiler
