#include "profiler/capture/byte_source.h"

#include <unistd.h>

#include <cerrno>

namespace perilune::profiler {

ByteSource bytes_of_descriptor(int descriptor) {
  return [descriptor](std::span<char> buffer) {
    while (true) {
      const ssize_t size = read(descriptor, buffer.data(), buffer.size());
      if (size >= 0 || errno != EINTR) return size;
    }
  };
}

ByteSource bytes_of_text(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable {
    const std::size_t size = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(size);
    return static_cast<std::ptrdiff_t>(size);
  };
}

}  // namespace perilune::profiler
