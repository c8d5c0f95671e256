// The stored form of a compiled chunk, as `string.dump` gives it and `load` takes it. The layout is
// described in docs/bytecode.md.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/code/chunk_image.h"

namespace perilune {

// `strip` leaves out the source name, lines, and the names of functions and variables.
std::string write_chunk(const ChunkImage& chunk, bool strip);

// `bytes` starts at the signature, and may go on past the chunk's end. The status message is only
// the reason for the refusal, such as "truncated chunk". May throw std::bad_alloc.
absl::StatusOr<ChunkImage> read_chunk(std::string_view bytes);

}  // namespace perilune
