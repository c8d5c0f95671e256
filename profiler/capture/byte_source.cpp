#include "profiler/capture/byte_source.h"

#include "profiler/system/files/file.h"

namespace perilune::profiler {

ByteSource bytes_of_descriptor(int descriptor) {
  return [descriptor](std::span<char> buffer) { return File::borrow(descriptor).read(buffer); };
}

ByteSource bytes_of_text(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable {
    const std::size_t size = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(size);
    return static_cast<std::ptrdiff_t>(size);
  };
}

}  // namespace perilune::profiler
