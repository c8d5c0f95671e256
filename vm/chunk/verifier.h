// Checks that every index in a chunk lies within the table or frame that it refers to.
//
// The checksum catches damage; this catches a faulty writer. It does not follow the flow of values,
// so, as in stock Lua, a chunk made to do harm can: load only text from those you don't trust.
#pragma once

#include "runtime/code/chunk_image.h"

namespace perilune {

// Of functions, and of packed tables. The compiler's limit on syntax levels keeps real chunks well
// within it.
inline constexpr int kMaxChunkDepth = 250;

bool is_well_formed(const ChunkImage& chunk);

}  // namespace perilune
