#include "profiler/capture/byte_stream.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

namespace perilune::profiler {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 16;
constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr int kUsualMemoryLevel = 8;
constexpr int kMostSparedBits = 5;

// Runs one step of inflating or deflating, and appends what comes out.
template <typename Step>
int append_zlib_output(z_stream& stream, std::string& out, Step step,
                       std::size_t most = kBlockBytes) {
  out.resize(out.size() + most);
  stream.next_out = reinterpret_cast<Bytef*>(&out[out.size() - most]);
  stream.avail_out = static_cast<uInt>(most);
  const int result = step();
  out.resize(out.size() - stream.avail_out);
  return result;
}

void give_zlib_input(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
}

}  // namespace

struct ByteStream::Inflater {
  Inflater() {
    if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream); }

  z_stream stream{};
  std::string input;
  bool between_members = false;
};

ByteStream::ByteStream(ByteSource source) : source_(std::move(source)) {
  if (!peek(2).starts_with("\x1f\x8b")) return;
  inflater_ = std::make_unique<Inflater>();
  inflater_->input.swap(window_);
  give_zlib_input(inflater_->stream, inflater_->input);
}

ByteStream::~ByteStream() = default;

std::string_view ByteStream::peek(std::size_t size) {
  while (window_.size() - start_ < size && !ended_) {
    window_.erase(0, std::exchange(start_, 0));
    ended_ = !(inflater_ ? inflate_block() : read_block(window_));
  }
  return std::string_view(window_).substr(start_);
}

void ByteStream::skip_to(std::uint64_t position) {
  while (position_ < position && !peek(1).empty()) {
    skip(std::min<std::uint64_t>(peek(1).size(), position - position_));
  }
}

bool ByteStream::read_block(std::string& into) {
  const std::size_t kept = into.size();
  into.resize(kept + kBlockBytes);
  const std::ptrdiff_t size = source_(std::span(into).subspan(kept));
  if (size < 0) fault_ = std::generic_category().message(errno);
  into.resize(kept + static_cast<std::size_t>(std::max<std::ptrdiff_t>(size, 0)));
  return size > 0;
}

bool ByteStream::inflate_block() {
  z_stream& stream = inflater_->stream;
  if (stream.avail_in == 0) {
    inflater_->input.clear();
    if (!read_block(inflater_->input) && inflater_->between_members) return false;
    give_zlib_input(stream, inflater_->input);
  }
  const int result =
      append_zlib_output(stream, window_, [&] { return inflate(&stream, Z_NO_FLUSH); });
  inflater_->between_members = result == Z_STREAM_END;
  if (result == Z_STREAM_END) return inflateReset(&stream) == Z_OK;
  if (result != Z_OK && fault_.empty()) {
    fault_ = result == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged";
  }
  return result == Z_OK || (result == Z_DATA_ERROR && find_next_member());
}

bool ByteStream::find_next_member() {
  // The magic number, the method and no flags.
  constexpr std::string_view kMemberStart("\x1f\x8b\x08\x00", 4);
  z_stream& stream = inflater_->stream;
  std::string& input = inflater_->input;
  input.erase(0, input.size() - stream.avail_in);
  while (input.find(kMemberStart) == std::string::npos) {
    input.erase(0, input.size() - std::min(input.size(), kMemberStart.size() - 1));
    if (!read_block(input)) return false;
  }
  give_zlib_input(stream, std::string_view(input).substr(input.find(kMemberStart)));
  return inflateReset(&stream) == Z_OK;
}

std::string gzip(std::string_view bytes, int level) {
  z_stream stream{};
  // Full-sized tables take longer to set up than a small input takes to compress.
  const int spared_bits =
      std::clamp(MAX_WBITS - static_cast<int>(std::bit_width(bytes.size())), 0, kMostSparedBits);
  if (deflateInit2(&stream, level, Z_DEFLATED, kGzipWindowBits - spared_bits,
                   kUsualMemoryLevel - spared_bits, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::size_t step_bytes = std::min(kBlockBytes, deflateBound(&stream, bytes.size()));
  std::string out;
  for (int result = Z_OK; result == Z_OK;) {
    if (stream.avail_in == 0) {
      give_zlib_input(stream, bytes.substr(0, kBlockBytes));
      bytes.remove_prefix(stream.avail_in);
    }
    result = append_zlib_output(
        stream, out, [&] { return deflate(&stream, bytes.empty() ? Z_FINISH : Z_NO_FLUSH); },
        step_bytes);
  }
  deflateEnd(&stream);
  return out;
}

}  // namespace perilune::profiler
