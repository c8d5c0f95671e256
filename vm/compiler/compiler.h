// Turns Lua source into the base instruction set. The compiler knows no VM: it takes text and gives
// plain data, so it can run on any thread and leaves nothing behind when it fails.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/code/chunk_image.h"

namespace perilune::compiler {

struct CompileOptions {
  std::string_view chunk_name;    // "@app.lua"
  std::string_view display_name;  // "app.lua", for messages
  int nesting_limit = 200;        // syntax levels still available
};

// On a syntax error, the status message is the whole text that `load` returns, such as
// "app.lua:3: unexpected symbol near 'x'". May throw std::bad_alloc.
absl::StatusOr<ChunkImage> compile(std::string_view source, const CompileOptions& options);

}  // namespace perilune::compiler
