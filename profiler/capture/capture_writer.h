// Encodes profiles as the bytes of a capture.
//
// A capture is `capture_header()`, any number of parts, and `capture_footer()`. Each part is a
// Profile complete in itself, so a recorder can append the increments of any worker in any order,
// and start a new file between any two. Reading a capture merges its parts.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "profiler/analysis/combining/merge.h"
#include "profiler/capture/chunks.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

using EmitBytes = std::function<void(std::string_view)>;

// Emits one chunk at a time. `number` must differ from that of the part before. Every table entry
// is written: `compacted` drops those that an increment does not use.
void encode_part(const Profile& profile, std::uint64_t number, Coverage coverage,
                 const EmitBytes& emit);

// Tells a reader that the file has not been cut.
std::string capture_footer();

// A whole capture of one run, with the text of the sources that it has figures for.
void encode_capture(const Profile& profile, const EmitBytes& emit);

}  // namespace perilune::profiler
