// string.format's "%q": a value as source code that gives it back.
#pragma once

#include "vm/auxlib/text_buffer.h"

namespace perilune {

void append_literal(lua_State* L, TextBuffer& out, int argument);

}  // namespace perilune
