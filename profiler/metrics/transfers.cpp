#include "profiler/metrics/transfers.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>

namespace perilune::profiler {
namespace {

// Together they outlast one of the recorder's writes, unless the disk stalls.
constexpr int kTransferAttempts = 8;

// Like the kernel's counts, these are of the process: all its profilers share them.
struct OwnTotals {
  std::atomic<std::int64_t> read = 0;
  std::atomic<std::int64_t> written = 0;
  // Of `OwnTransfers`. While they differ, the kernel has counted bytes that the totals lack.
  std::atomic<std::uint64_t> begun = 0;
  std::atomic<std::uint64_t> ended = 0;
};
constinit OwnTotals own_totals;

// The counts are from before the file was read.
std::optional<Transfers> transfers_in(const ProcessFile& file) {
  const auto read = file.number_after("rchar: ");
  const auto written = file.number_after("wchar: ");
  if (!read || !written) return std::nullopt;
  return Transfers{*read, *written};
}

}  // namespace

ProcessFile::ProcessFile(const char* path) noexcept {
  const int saved_errno = errno;
  if (const int descriptor = open(path, O_RDONLY | O_CLOEXEC); descriptor >= 0) {
    size_ = std::max<ssize_t>(read(descriptor, text_.data(), text_.size()), 0);
    own_totals.read += size_;
    close(descriptor);
  }
  errno = saved_errno;
}

std::optional<std::int64_t> ProcessFile::number_after(std::string_view label) const {
  std::string_view text(text_.data(), static_cast<std::size_t>(size_));
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + label.size());
  std::int64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<Transfers> program_transfers() noexcept {
  for (int attempt = 0; attempt < kTransferAttempts; ++attempt) {
    const std::uint64_t ended = own_totals.ended;
    const Transfers own{own_totals.read, own_totals.written};
    const std::optional<Transfers> all = transfers_in(ProcessFile("/proc/self/io"));
    if (!all) break;
    if (own_totals.begun == ended)
      return Transfers{all->read - own.read, all->written - own.written};
  }
  return std::nullopt;
}

OwnTransfers::OwnTransfers() noexcept {
  ++own_totals.begun;
  const ProcessFile file("/proc/thread-self/io");
  at_start_ = transfers_in(file);
  if (at_start_) at_start_->read += file.size();
}

OwnTransfers::~OwnTransfers() {
  const std::optional<Transfers> at_end = transfers_in(ProcessFile("/proc/thread-self/io"));
  if (at_start_ && at_end) {
    own_totals.read += at_end->read - at_start_->read;
    own_totals.written += at_end->written - at_start_->written;
  }
  ++own_totals.ended;
}

void OwnTransfers::after_fork_in_child() { own_totals.ended = own_totals.begun.load(); }

}  // namespace perilune::profiler
