// The `lua_Alloc` of states whose host brings none.
#pragma once

#include <cstddef>

namespace perilune {

void* default_allocator(void* context, void* block, std::size_t old_size, std::size_t new_size);

}  // namespace perilune
