// What the system says about this process, and its graphics cards about themselves.
//
// A reading that can't be had is left out, never zero.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/core/ids.h"
#include "profiler/system/process_counters.h"

namespace perilune::profiler {

struct Reading {
  std::string name;
  std::string_view unit;
  double value = 0;
};

// Processor use since the last reading, resident memory, and the bytes that the program has read
// and written since the start.
class ProcessReadings {
 public:
  explicit ProcessReadings(const ProcessCounters& at_start)
      : last_(at_start), first_transfers_(at_start.transfers) {}
  std::vector<Reading> readings_at(const ProcessCounters& now);

 private:
  ProcessCounters last_;
  std::optional<ProcessCounters::Transfers> first_transfers_;
  ProcessCounters::Transfers transfers_;  // Since the first.
};

// Use, memory and power of each NVIDIA card. NVML comes with the driver, so it is loaded at run
// time. Loading can take a second and a reading milliseconds: do both on a file thread.
class GpuReadings {
 public:
  explicit GpuReadings(const char* library = "libnvidia-ml.so.1");
  ~GpuReadings();
  [[nodiscard]] bool has_driver() const { return nvml_ != nullptr; }
  [[nodiscard]] std::vector<Reading> read() const;

 private:
  struct Nvml;
  std::unique_ptr<Nvml> nvml_;  // Null where it doesn't load.
};

}  // namespace perilune::profiler
