// Joins the short pieces of one `write` or `print`, because each call of fwrite takes a lock, and
// on an unbuffered stream makes a system call.
#pragma once

#include <cstdio>

#include "vm/auxlib/text_buffer.h"

namespace perilune {

// Call `flush` at the end, and before anything that may raise or write.
class GatheredWrite {
 public:
  explicit GatheredWrite(std::FILE* file) : file_(file) {}

  void add(std::string_view text) {
    if (text.size() > kCapacity - size_) flush();
    if (text.size() > kCapacity) return write(text);
    size_ = copy_text(bytes_ + size_, text) - bytes_;
  }

  // False if any write has failed, with the reason in errno.
  bool flush() {
    if (size_ != 0) write({bytes_, size_});
    size_ = 0;
    return !failed_;
  }

 private:
  static constexpr std::size_t kCapacity = 256;

  void write(std::string_view text) {
    failed_ = failed_ || std::fwrite(text.data(), 1, text.size(), file_) != text.size();
  }

  std::FILE* file_;
  std::size_t size_ = 0;
  bool failed_ = false;
  char bytes_[kCapacity];
};

}  // namespace perilune
