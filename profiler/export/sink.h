// Where an exporter's bytes go: into a string, or through a buffer into a file.
//
// The folded stacks of a deep tree are hundreds of times the size of the tree, so they are never
// held whole. A write error is kept until the end, and exporters need not check for it.
#pragma once

#include <charconv>
#include <concepts>
#include <functional>
#include <string>
#include <string_view>

namespace perilune::profiler {

class Sink {
 public:
  // Keeps everything for `take`.
  Sink() = default;
  // Returns 0 or an errno.
  using Drain = std::function<int(std::string_view)>;
  explicit Sink(Drain drain) : drain_(std::move(drain)) {}

  // Each part is text, a character or an integer.
  template <typename... Parts>
  void write(const Parts&... parts) {
    (append(parts), ...);
    if (buffer_.size() >= kBufferBytes && drain_) flush();
  }

  // Returns the errno of the first write that failed, or 0.
  int flush() {
    if (error_ == 0) error_ = drain_(buffer_);
    buffer_.clear();
    return error_;
  }
  std::string take() { return std::move(buffer_); }

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{1} << 18;

  void append(std::string_view text) { buffer_ += text; }
  void append(char character) { buffer_ += character; }
  void append(std::integral auto number) {
    char digits[24];
    buffer_.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
  }

  std::string buffer_;
  Drain drain_;
  int error_ = 0;
};

}  // namespace perilune::profiler
