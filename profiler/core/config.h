// The profiler's settings, and the one table of keys behind flags, the environment and APIs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "profiler/core/mode.h"

namespace perilune::profiler {

struct Config {
  Mode mode = Mode::Count;
  std::uint64_t hz = 999;  // Off 1,000, so that it shares no period with a program's timers.
  std::uint64_t sample_rate = 1;
  std::uint64_t max_events = 1'000'000;
  std::uint64_t max_nodes = 1'000'000;
  std::uint64_t max_stacks = 20'000;
  bool track_allocations = true;
  bool live_heap = false;
  bool native = false;
  std::vector<std::string> out{};
  Weight weight = Weight::Time;
  std::string record{};
  std::string worker_name{};
  std::uint64_t max_file_size = std::uint64_t{20} << 20;
  std::uint64_t max_total_size = std::uint64_t{100} << 20;
  bool heap_snapshot = false;
  bool line_counts = false;

  // Sets a key from its text. Each `out` adds a file, and turns on what its format needs. An error
  // names the key and what it allows.
  absl::Status set(std::string_view key, std::string_view value);
  // Checks each value, and that they fit together.
  [[nodiscard]] absl::Status validate() const;
  // Settings that are valid but have no effect.
  [[nodiscard]] std::vector<std::string> warnings() const;

  friend bool operator==(const Config&, const Config&) = default;
};

// Says which setting would make a run know `weight` by stack, if this one doesn't.
absl::Status check_weight(const Config& config, Weight weight);

struct ConfigKey {
  std::string_view name;
  std::string_view placeholder;  // "N", "FILE"; empty for a boolean.
  std::string_view help;
};

std::vector<ConfigKey> config_keys();

}  // namespace perilune::profiler
