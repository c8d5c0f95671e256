// The interactive mode: read a statement or an expression, run it, print its values.
#pragma once

#include "tools/perilune/line_editor.h"
#include "vm/abi/lua_abi.h"

namespace perilune {

// Runs to the end of input. It may raise, so the editor belongs to a caller outside Lua.
void run_interactively(lua_State* L, LineEditor& editor);

}  // namespace perilune
