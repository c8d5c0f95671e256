// The `lua_Alloc` of states whose host brings none.
//
// Its blocks are those of the process's own `malloc`, because a host may replace it at any time
// with a function that calls `realloc` and `free` on them. The `perilune` command gets a quicker
// `malloc` by linking mimalloc, which is not a library's choice to make.
#pragma once

#include <cstddef>

namespace perilune {

void* default_allocator(void* context, void* block, std::size_t old_size, std::size_t new_size);

}  // namespace perilune
