#include <algorithm>

#include "profiler/metrics/readings.h"

namespace perilune::profiler {

std::vector<Reading> ProcessReadings::readings_at(const ProcessCounters& now) {
  std::vector<Reading> readings;
  if (now.wall_ns > last_.wall_ns && now.cpu_ns >= last_.cpu_ns) {
    readings.push_back({"cpu_percent", "%",
                        100 * static_cast<double>(now.cpu_ns - last_.cpu_ns) /
                            static_cast<double>(now.wall_ns - last_.wall_ns)});
    last_ = now;
  }
  if (now.resident_bytes) {
    readings.push_back({"resident_bytes", "bytes", static_cast<double>(*now.resident_bytes)});
  }
  if (now.transfers) {
    if (!first_transfers_) first_transfers_ = now.transfers;
    transfers_.read = std::max(transfers_.read, now.transfers->read - first_transfers_->read);
    transfers_.written =
        std::max(transfers_.written, now.transfers->written - first_transfers_->written);
    readings.push_back({"io_read_bytes", "bytes", static_cast<double>(transfers_.read)});
    readings.push_back({"io_write_bytes", "bytes", static_cast<double>(transfers_.written)});
  }
  return readings;
}

}  // namespace perilune::profiler
