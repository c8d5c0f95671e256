// The formats of `read` and `lines`.
#pragma once

#include <cstdio>

#include "vm/abi/lua_abi.h"

namespace perilune {

enum class LineEnd : bool { Dropped, Kept };

// Pushes the next line, which is empty if the result is false: the file is at its end.
bool read_line(lua_State* L, std::FILE* file, LineEnd line_end);

struct Reading {
  int values;   // pushed: one for each format up to the first that finds nothing, which gives nil
  bool failed;  // for the reason in `errno`
};
// By the `count` formats that start at stack index `first`.
Reading read_formats(lua_State* L, std::FILE* file, int first, int count);
// The same as the results of `read`, whose number it returns.
int push_read_results(lua_State* L, std::FILE* file, int first, int count);

}  // namespace perilune
