// Where an exporter's bytes go: into a string, or through a buffer into a file.
//
// The folded stacks of a deep tree are hundreds of times the size of the tree, so they are never
// held whole. A write error is kept until the end, and exporters need not check for it.
#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

namespace perilune::profiler {

class Sink {
 public:
  // Keeps everything for `take`.
  Sink() = default;
  // Does not close `descriptor`.
  explicit Sink(int descriptor) : descriptor_(descriptor) {}

  // Each part is text, a character or an integer.
  template <typename... Parts>
  void write(const Parts&... parts) {
    (append(parts), ...);
    if (buffer_.size() >= kBufferBytes && descriptor_ >= 0) flush();
  }

  // Returns the errno of the first write that failed, or 0.
  int flush();
  std::string take() { return std::move(buffer_); }

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{1} << 16;

  void append(std::string_view text) { buffer_ += text; }
  void append(char character) { buffer_ += character; }
  void append(std::integral auto number) {
    char digits[24];
    buffer_.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
  }

  std::string buffer_;
  int descriptor_ = -1;
  int error_ = 0;
};

}  // namespace perilune::profiler
