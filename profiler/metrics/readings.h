// What the system says about this process, and its graphics cards about themselves.
//
// A reading that can't be had is left out, never zero.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/core/ids.h"

namespace perilune::profiler {

struct Reading {
  std::string name;
  std::string_view unit;
  double value = 0;
};

// Processor use since the last reading, resident memory, and the bytes that have passed through
// read and write calls since the first. A reading takes about 20 µs.
class ProcessReadings {
 public:
  ProcessReadings();
  std::vector<Reading> read();

 private:
  struct Transfers {
    std::uint64_t read = 0;
    std::uint64_t written = 0;
  };

  std::string read_file(const char* path);
  std::optional<Transfers> transfers();

  Nanoseconds wall_;
  Nanoseconds cpu_;
  std::uint64_t own_bytes_ = 0;  // Read from /proc by this object.
  std::optional<Transfers> first_transfers_;
};

// Use, memory and power of each NVIDIA card. NVML comes with the driver, so it is loaded at run
// time. Loading can take a second and a reading milliseconds: keep both off the program's thread.
class GpuReadings {
 public:
  explicit GpuReadings(const char* library = "libnvidia-ml.so.1");
  ~GpuReadings();
  [[nodiscard]] std::vector<Reading> read() const;

 private:
  struct Nvml;
  std::unique_ptr<Nvml> nvml_;  // Null where it doesn't load.
};

}  // namespace perilune::profiler
