// The functions that a source defines, with the names that our VM's compiler gives them.
//
// Other Luas keep no name for a function, only its first and last line. So the agent reads the
// source, and names each as it is written there: `encode`, `M.encode`, `Parser:next`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perilune::agent {

struct SourceOutline {
  struct Definition {
    int first_line = 0;
    int last_line = 0;
    int parameters = 0;
    std::uint32_t ordinal = 0;  // How many start on the same line before it.
    std::string name{};         // Empty if it has none.
  };

  static SourceOutline of(std::string_view source);

  // `parameters` is -1 if it is not known. Functions that can't be told apart get all their names.
  // If there is none, the result has no lines.
  [[nodiscard]] Definition find(int first_line, int last_line, int parameters) const;
  // The last line up to `line` on which a table constructor begins, or 0.
  [[nodiscard]] int constructor_up_to(int line) const;

  std::vector<Definition> definitions;  // In order.
  std::vector<int> constructor_lines;
};

}  // namespace perilune::agent
