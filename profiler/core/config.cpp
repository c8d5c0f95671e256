#include "profiler/core/config.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <variant>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "profiler/core/weight_table.h"

namespace perilune::profiler {
namespace {

struct NumberField {
  std::uint64_t Config::* member;
  std::uint64_t least;
  std::uint64_t most;
  bool is_size = false;
};

using Field = std::variant<NumberField, bool Config::*, std::string Config::*,
                           std::vector<std::string> Config::*, Mode Config::*, Weight Config::*>;

struct KeyEntry {
  ConfigKey key;
  Field field;
};

constexpr std::uint64_t kMostEntries = 1'000'000'000;  // Ids have 32 bits.
constexpr std::uint64_t kMostHz = 100'000;             // No sleeping thread wakes more often.
constexpr std::uint64_t kLeastSize = 1024;
constexpr std::uint64_t kMostSize = std::uint64_t{1} << 50;

constexpr auto kKeys = std::to_array<KeyEntry>({
    {{"mode", "MODE", "metrics, sample, count (perilune's default) or trace"}, &Config::mode},
    {{"out", "FILE", "write the profile there, in the format of its extension; repeatable"},
     &Config::out},
    {{"weight", "W", "what stacks are weighed by: time, cpu, alloc_bytes, work..."},
     &Config::weight},
    {{"hz", "N", "timer ticks per second (999)"}, NumberField{&Config::hz, 1, kMostHz}},
    {{"track_allocations", "", "count allocations (true)"}, &Config::track_allocations},
    {{"live_heap", "", "report which allocations are still alive"}, &Config::live_heap},
    {{"heap_snapshot", "", "end with a snapshot that says who holds the memory"},
     &Config::heap_snapshot},
    {{"line_counts", "", "count the hits and work of every line"}, &Config::line_counts},
    {{"native", "", "sample native call chains inside C functions"}, &Config::native},
    {{"sample_rate", "N", "in trace, keep 1 in N calls and allocations as events (1)"},
     NumberField{&Config::sample_rate, 1, kMostEntries}},
    {{"max_events", "N", "events to keep (1000000)"},
     NumberField{&Config::max_events, 0, kMostEntries}},
    {{"max_nodes", "N", "flame-tree nodes to collect (1000000)"},
     NumberField{&Config::max_nodes, 1, kMostEntries}},
    {{"max_stacks", "N", "flame-tree nodes to export; 0 for all (20000)"},
     NumberField{&Config::max_stacks, 0, kMostEntries}},
    {{"record", "DIR", "record continuously into this folder"}, &Config::record},
    {{"worker_name", "NAME", "this worker's name in a recording"}, &Config::worker_name},
    {{"max_file_size", "SIZE", "size of a recording's segments (20MiB)"},
     NumberField{&Config::max_file_size, kLeastSize, kMostSize, true}},
    {{"max_total_size", "SIZE", "size of all the segments in the folder (100MiB)"},
     NumberField{&Config::max_total_size, kLeastSize, kMostSize, true}},
});

std::optional<std::uint64_t> size_unit(std::string_view suffix) {
  const std::size_t power = std::string_view("KMG").find(suffix.front());
  if (power == std::string_view::npos || (suffix.size() > 1 && suffix.substr(1) != "iB")) return {};
  return std::uint64_t{1} << (10 * (power + 1));
}

// Each `assign` stores `text` and returns nothing, or else returns what is allowed.
using Refusal = std::optional<std::string>;

Refusal assign(Config& config, const NumberField& field, std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view suffix = text.substr(static_cast<std::size_t>(end - text.data()));
  std::uint64_t unit = 1;
  if (!suffix.empty()) unit = field.is_size ? size_unit(suffix).value_or(0) : 0;
  if (error == std::errc{} && unit != 0 && number <= field.most / unit &&
      number * unit >= field.least) {
    config.*field.member = number * unit;
    return {};
  }
  if (field.is_size) return "a size of at least 1KiB, in bytes or with K, KiB, M, MiB, G or GiB";
  return absl::StrCat("a whole number from ", field.least, " to ", field.most);
}

Refusal assign(Config& config, bool Config::* member, std::string_view text) {
  if (text != "true" && text != "false") return "true or false";
  config.*member = text == "true";
  return {};
}

bool is_name(std::string_view text) {
  return !text.empty() && text.find('\0') == std::string_view::npos;
}

Refusal assign(Config& config, std::string Config::* member, std::string_view text) {
  if (!is_name(text)) return "a name";
  config.*member = text;
  return {};
}

Refusal assign(Config& config, std::vector<std::string> Config::* member, std::string_view text) {
  if (!is_name(text)) return "a file name";
  const std::string& path = (config.*member).emplace_back(text);
  config.heap_snapshot |= absl::EndsWithIgnoreCase(path, ".heapsnapshot");
  config.line_counts |= absl::EndsWithIgnoreCase(path, ".lcov");
  return {};
}

Refusal assign(Config& config, Mode Config::* member, std::string_view text) {
  const std::optional<Mode> mode = parse_mode(text);
  if (!mode) return "metrics, sample, count or trace";
  config.*member = *mode;
  return {};
}

Refusal assign(Config& config, Weight Config::* member, std::string_view text) {
  const std::optional<Weight> weight = parse_weight(text);
  if (!weight) return kWeightList;
  config.*member = *weight;
  return {};
}

std::string in_quotes(std::string_view text) {
  return "'" + absl::Utf8SafeCEscape(std::string(text)) + "'";
}

absl::Status unknown_key(std::string_view key) {
  std::string message = "unknown profiler option " + in_quotes(key) + "; the options are ";
  for (const KeyEntry& entry : kKeys) {
    if (&entry != kKeys.data()) message += ", ";
    message += entry.key.name;
  }
  return absl::InvalidArgumentError(message);
}

}  // namespace

absl::Status Config::set(std::string_view key, std::string_view value) {
  const auto entry = std::ranges::find(kKeys, key, [](const KeyEntry& e) { return e.key.name; });
  if (entry == kKeys.end()) return unknown_key(key);
  const Refusal allowed =
      std::visit([&](const auto& field) { return assign(*this, field, value); }, entry->field);
  if (!allowed) return absl::OkStatus();
  return absl::InvalidArgumentError("bad value " + in_quotes(value) + " for " + std::string(key) +
                                    ": expected " + *allowed);
}

absl::Status Config::validate() const {
  Config scratch;
  for (const KeyEntry& entry : kKeys) {
    const auto* number = std::get_if<NumberField>(&entry.field);
    if (number == nullptr) continue;
    absl::Status status = scratch.set(entry.key.name, std::to_string(this->*number->member));
    if (!status.ok()) return status;
  }
  if (live_heap && !track_allocations) {
    return absl::InvalidArgumentError("live_heap needs track_allocations");
  }
  if (max_file_size > max_total_size && max_file_size != Config{}.max_file_size) {
    return absl::InvalidArgumentError("max_file_size must not exceed max_total_size");
  }
  if (weight == Weight::Work && line_counts) return absl::OkStatus();
  return weight == Weight::Time ? absl::OkStatus() : check_weight(*this, weight);
}

std::vector<std::string> Config::warnings() const {
  std::vector<std::string> result;
  if (sample_rate != 1 && mode != Mode::Trace) {
    result.emplace_back(
        "sample_rate only thins the events of mode trace; hz sets how often time is sampled");
  }
  if (mode == Mode::Metrics && (live_heap || native)) {
    result.emplace_back("live_heap and native have no effect in mode metrics");
  }
  return result;
}

absl::Status check_weight(const Config& config, Weight weight) {
  const Figures figures =
      Figures::of(config.mode, config.track_allocations, config.live_heap, config.line_counts);
  if (figures.of_stacks(weight) != Accuracy::Absent) return absl::OkStatus();
  std::string needs = config.track_allocations ? "live_heap" : "track_allocations";
  if (weight == Weight::Work) needs = "line_counts";
  const std::string current = ", not " + std::string(mode_name(config.mode));
  if (config.mode == Mode::Metrics) needs = "mode sample, count or trace" + current;
  if (weight == Weight::Calls) needs = "mode trace" + current;
  return absl::InvalidArgumentError("weight " + in_quotes(weight_name(weight)) + " needs " + needs);
}

std::vector<ConfigKey> config_keys() {
  std::vector<ConfigKey> keys;
  keys.reserve(kKeys.size());
  for (const KeyEntry& entry : kKeys) keys.push_back(entry.key);
  return keys;
}

}  // namespace perilune::profiler
