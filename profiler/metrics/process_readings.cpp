#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "profiler/core/system_clock.h"
#include "profiler/metrics/readings.h"

namespace perilune::profiler {
namespace {

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + label.size());
  std::uint64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace

ProcessReadings::ProcessReadings()
    : wall_(read_clock(CLOCK_MONOTONIC)),
      cpu_(read_clock(CLOCK_PROCESS_CPUTIME_ID)),
      first_transfers_(transfers()) {}

std::string ProcessReadings::read_file(const char* path) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  std::array<char, 512> buffer{};
  const auto size = static_cast<std::size_t>(
      std::max<ssize_t>(::read(descriptor, buffer.data(), buffer.size()), 0));
  close(descriptor);
  own_bytes_ += size;
  return {buffer.data(), size};
}

std::optional<ProcessReadings::Transfers> ProcessReadings::transfers() {
  const std::uint64_t own = own_bytes_;
  const std::string text = read_file("/proc/self/io");
  const auto read = number_after(text, "rchar: ");
  const auto written = number_after(text, "wchar: ");
  if (!read || !written) return std::nullopt;
  return Transfers{*read - std::min(*read, own), *written};
}

std::vector<Reading> ProcessReadings::read() {
  std::vector<Reading> readings;
  const Nanoseconds wall = read_clock(CLOCK_MONOTONIC);
  const Nanoseconds cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  if (wall > wall_ && cpu >= cpu_) {
    readings.push_back({"cpu_percent", "%",
                        100 * static_cast<double>(cpu - cpu_) / static_cast<double>(wall - wall_)});
  }
  wall_ = wall;
  cpu_ = cpu;
  if (const auto pages = number_after(read_file("/proc/self/statm"), " ")) {
    readings.push_back({"resident_bytes", "bytes", static_cast<double>(*pages) * getpagesize()});
  }
  if (const auto now = transfers(); now && first_transfers_) {
    const auto since = [](std::uint64_t later, std::uint64_t earlier) {
      return static_cast<double>(later - std::min(later, earlier));
    };
    readings.push_back({"io_read_bytes", "bytes", since(now->read, first_transfers_->read)});
    readings.push_back({"io_write_bytes", "bytes", since(now->written, first_transfers_->written)});
  }
  return readings;
}

}  // namespace perilune::profiler
