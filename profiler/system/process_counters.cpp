#include "profiler/system/process_counters.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "profiler/system/files/file.h"
#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

// Together they outlast one of the recorder's writes, unless the disk stalls.
constexpr int kTransferAttempts = 8;

struct LatestCounters : PerProcess<LatestCounters> {
  Mutex mutex;
  std::optional<ProcessCounters> counters;
};

// A short file of /proc, taken in one read. It is empty if that fails.
class ProcessFile {
 public:
  explicit ProcessFile(const char* path)
      : size_(std::max<std::ptrdiff_t>(File::open(path, File::Use::Read).read(text_), 0)) {}

  [[nodiscard]] std::optional<std::int64_t> number_after(std::string_view label) const {
    std::string_view text(text_.data(), static_cast<std::size_t>(size_));
    const std::size_t at = text.find(label);
    if (at == std::string_view::npos) return std::nullopt;
    text.remove_prefix(at + label.size());
    std::int64_t number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    return result.ec == std::errc() ? std::optional(number) : std::nullopt;
  }

 private:
  std::array<char, 512> text_{};
  std::ptrdiff_t size_;
};

std::optional<ProcessCounters::Transfers> read_transfers() {
  for (int attempt = 0; attempt < kTransferAttempts; ++attempt) {
    const OwnTransfers own = own_transfers();
    // Its counts are from before it was read.
    const ProcessFile file("/proc/self/io");
    const auto read = file.number_after("rchar: ");
    const auto written = file.number_after("wchar: ");
    if (!read || !written) break;
    const bool was_only_transfer = own_transfers().begun == own.ended + 1;
    if (was_only_transfer) return {{*read - own.read, *written - own.written}};
  }
  return std::nullopt;
}

}  // namespace

ProcessCounters process_counters(Nanoseconds most_age) {
  LatestCounters& latest = LatestCounters::get();
  ProcessCounters counters{.wall_ns = steady_now()};
  Lock lock(latest.mutex);
  if (latest.counters && counters.wall_ns - latest.counters->wall_ns < most_age) {
    return *latest.counters;
  }
  lock.unlock();
  const int saved_errno = errno;
  counters.cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  run_on_file_thread([&] {
    if (const auto pages = ProcessFile("/proc/self/statm").number_after(" ")) {
      counters.resident_bytes = *pages * getpagesize();
    }
    counters.transfers = read_transfers();
  });
  errno = saved_errno;
  lock.lock();
  return *(latest.counters = counters);
}

}  // namespace perilune::profiler
