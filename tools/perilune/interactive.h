// The interactive mode: read a statement or an expression, run it, print its values.
#pragma once

#include "tools/perilune/chunk_runner.h"
#include "tools/perilune/line_editor.h"

namespace perilune {

// Runs to the end of input. It may raise, so the editor belongs to a caller outside Lua.
void run_interactively(const ChunkRunner& runner, LineEditor& editor);

}  // namespace perilune
