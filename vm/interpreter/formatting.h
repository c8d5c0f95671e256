// The formats of `lua_pushfstring`, which the VM's own messages use too.
#pragma once

#include <cstdarg>

#include "runtime/vm.h"

namespace perilune {

// These push the string that they return, and don't collect.
String* push_formatted(Thread& thread, const char* format, ...);
String* push_formatted_list(Thread& thread, const char* format, std::va_list arguments);

}  // namespace perilune
