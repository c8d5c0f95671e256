// The formats of `read` and `lines`.
#pragma once

#include <cstdio>

#include "vm/abi/lua_abi.h"

namespace perilune {

enum class LineEnd : bool { Dropped, Kept };

// Pushes the next line, which is empty if the result is false: the file is at its end.
bool read_line(lua_State* L, std::FILE* file, LineEnd line_end);

// Reads by the `count` formats that start at stack index `first`, and returns the number of results
// pushed: a value for each format up to the first that fails, or else an I/O error's three.
int read_formats(lua_State* L, std::FILE* file, int first, int count);

}  // namespace perilune
