#include "profiler/export/sink.h"

#include <unistd.h>

#include <cerrno>

namespace perilune::profiler {

int Sink::flush() {
  for (std::string_view rest = buffer_; !rest.empty() && error_ == 0;) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error_ = errno;
    }
  }
  buffer_.clear();
  return error_;
}

}  // namespace perilune::profiler
