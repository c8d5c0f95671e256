// Reads an input through a window, and inflates it on the way if it is gzipped.
//
// Whatever could be read before a fault is still delivered: the fault only ends the stream,
// and after damaged gzip data it goes on at the next member.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "profiler/capture/byte_source.h"

namespace perilune::profiler {

class ByteStream {
 public:
  explicit ByteStream(ByteSource source);
  ~ByteStream();

  // At least `size` bytes, unless the stream ends first. Valid until the next call.
  std::string_view peek(std::size_t size);
  // Passes over bytes that `peek` has returned.
  void skip(std::size_t size) {
    start_ += size;
    position_ += size;
  }
  // How many bytes have been passed over.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  // Goes forward to `position`, or to the end.
  void skip_to(std::uint64_t position);

  // Why bytes are missing, or empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  struct Inflater;

  bool read_block(std::string& into);
  bool inflate_block();
  bool find_next_member();

  ByteSource source_;
  std::unique_ptr<Inflater> inflater_;
  std::string window_;
  std::size_t start_ = 0;
  std::uint64_t position_ = 0;
  bool ended_ = false;
  std::string fault_;
};

// One gzip member. `level` is zlib's: 1 is fastest and 9 smallest.
std::string gzip(std::string_view bytes, int level = 1);

}  // namespace perilune::profiler
