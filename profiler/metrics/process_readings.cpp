#include <unistd.h>

#include <algorithm>

#include "profiler/core/system_clock.h"
#include "profiler/metrics/readings.h"

namespace perilune::profiler {

ProcessReadings::ProcessReadings()
    : wall_(read_clock(CLOCK_MONOTONIC)),
      cpu_(read_clock(CLOCK_PROCESS_CPUTIME_ID)),
      first_transfers_(program_transfers()) {}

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
  if (const auto pages = ProcessFile("/proc/self/statm").number_after(" ")) {
    readings.push_back({"resident_bytes", "bytes", static_cast<double>(*pages) * getpagesize()});
  }
  if (const std::optional<Transfers> now = program_transfers()) {
    if (!first_transfers_) first_transfers_ = now;
    // Another worker may be between reading /proc and owning up to it.
    transfers_.read = std::max(transfers_.read, now->read - first_transfers_->read);
    transfers_.written = std::max(transfers_.written, now->written - first_transfers_->written);
  }
  if (first_transfers_) {
    readings.push_back({"io_read_bytes", "bytes", static_cast<double>(transfers_.read)});
    readings.push_back({"io_write_bytes", "bytes", static_cast<double>(transfers_.written)});
  }
  return readings;
}

}  // namespace perilune::profiler
