// Where a reader's bytes come from.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace perilune::profiler {

// Fills the start of the buffer. Returns how many bytes, 0 at the end, or -1 with errno set.
using ByteSource = std::function<std::ptrdiff_t(std::span<char>)>;

ByteSource bytes_of_descriptor(int descriptor);
// `bytes` must outlive the source.
ByteSource bytes_of_text(std::string_view bytes);

}  // namespace perilune::profiler
