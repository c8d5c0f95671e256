// File handles and their methods. A handle is a luaL_Stream, which C modules also make and read;
// it is closed when it has no closing function.
#pragma once

#include <cstdio>

#include "vm/abi/lua_abi.h"

namespace perilune {

void register_file_type(lua_State* L);

// Pushes a closed handle. Making it before opening the file means that no lack of memory can lose
// an open file.
luaL_Stream& push_closed_file(lua_State* L);

luaL_Stream& stream_argument(lua_State* L, int argument);
std::FILE* open_file_argument(lua_State* L, int argument);

int file_close(lua_State* L);

// Writes the arguments from `first` to `last`. The handle is on top of the stack, as the result.
int write_arguments(lua_State* L, std::FILE* file, int first, int last);

// The stack holds a handle and then formats. Replaces them all with an iterator.
enum class AtEndOfFile : bool { StayOpen, Close };
int push_line_iterator(lua_State* L, AtEndOfFile at_end);

}  // namespace perilune
