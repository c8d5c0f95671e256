// Making the tables that vm/chunk/packed_table.h describes.
#pragma once

#include <string_view>

#include "runtime/thread.h"

namespace perilune {

// Raises, and may move the stack, but doesn't collect.
void push_packed_table(Thread& thread, std::string_view bytes);

}  // namespace perilune
