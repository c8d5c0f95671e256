// Between prototypes and the plain data of runtime/code/chunk_image.h.
#pragma once

#include <string_view>

#include "runtime/code/chunk_image.h"
#include "runtime/vm.h"

namespace perilune {

// Compiles source, or reads a dumped chunk, and pushes a function whose upvalues are all nil; or
// pushes a message. Never raises.
Status load_chunk(Thread& thread, std::string_view text, const char* chunk_name);

// May throw std::bad_alloc.
ChunkImage image_of(const Prototype& prototype);

}  // namespace perilune
