// The `--profile*` flags, from a command line or an environment variable.
//
// Flags are kept as text until all their sources are known, so that one source can replace
// another key by key.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/core/config.h"

namespace perilune::profiler {

class Flags {
 public:
  // Reads flags that are separated by white space. Quotes keep a value's spaces.
  static absl::StatusOr<Flags> parse(std::string_view text);
  // A line for each flag, for `--help`.
  static std::string help();

  // Takes the flag at the front of `arguments`. Returns how many it used: 0 if it is not ours.
  absl::StatusOr<std::size_t> take(std::span<const char* const> arguments);
  // Adds the keys of `weaker` that these flags don't set.
  void inherit(const Flags& weaker);
  void erase(std::string_view key);
  // What `parse` would read as these flags.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool turns_profiling_off() const { return !enabled_.value_or(true); }
  // The validated settings, or none if profiling is off.
  [[nodiscard]] absl::StatusOr<std::optional<Config>> config() const;

 private:
  absl::Status add(const std::string& flag, const std::string& key, const std::string& value);

  std::optional<bool> enabled_;
  std::vector<std::pair<std::string, std::string>> settings_;
};

}  // namespace perilune::profiler
