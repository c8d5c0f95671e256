#include "profiler/report/units.h"

#include <array>
#include <cmath>
#include <span>

#include "absl/strings/str_cat.h"
#include "profiler/core/formatted.h"

namespace perilune::profiler {
namespace {

std::string in_fitting_unit(std::int64_t amount, double step, std::span<const char* const> units) {
  auto value = static_cast<double>(amount);
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= step;
  const int decimals =
      static_cast<int>(std::abs(value) < 99.95) + static_cast<int>(std::abs(value) < 9.995);
  return formatted("%.*f %s", unit == 0 ? 0 : decimals, value, units[unit]);
}

}  // namespace

std::string format_duration(Nanoseconds duration) {
  static constexpr std::array kUnits = {"ns", "µs", "ms", "s"};
  return in_fitting_unit(duration, 1000, kUnits);
}

std::string format_moment(Nanoseconds time) {
  return formatted("%.3f s", static_cast<double>(time) / 1e9);
}

std::string format_bytes(std::int64_t bytes) {
  static constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  return in_fitting_unit(bytes, 1024, kUnits);
}

std::string format_count(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::size_t first_group_end = count < 0 ? 4 : 3;
  for (std::size_t end = text.size(); end > first_group_end; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_count_of(std::int64_t count, std::string_view noun) {
  return format_count(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

double share_of(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string format_percent(std::int64_t part, std::int64_t whole) {
  return formatted("%.1f%%", 100 * share_of(part, whole));
}

std::string format_growth(std::int64_t before, std::int64_t after) {
  if (before == after) return "0.0%";
  if (before == 0) return "new";
  return formatted("%+.1f%%", 100 * share_of(after - before, before));
}

std::string_view accuracy_name(Accuracy accuracy) {
  constexpr std::array<std::string_view, 4> kNames = {"absent", "estimated", "sampled", "exact"};
  return kNames[index_of(accuracy)];
}

Measure Measure::of(const Profile& profile, Weight weight) {
  if (weight == Weight::Time && profile.count_scale != 0) {
    return {Unit::Count, "count", profile.count_scale};
  }
  return {facts_of(weight).unit, facts_of(weight).title};
}

std::string Measure::format(std::int64_t value) const {
  if (unit == Unit::Duration) return format_duration(value);
  if (unit == Unit::Bytes) return format_bytes(value);
  const std::int64_t fraction = std::abs(value % scale);
  if (fraction == 0) return format_count(value / scale);
  std::string decimals = std::to_string(scale + fraction).substr(1);
  decimals.erase(decimals.find_last_not_of('0') + 1);
  return absl::StrCat(value < 0 ? "-" : "", format_count(std::abs(value / scale)), ".", decimals);
}

std::string Measure::format_change(std::int64_t change) const {
  return absl::StrCat(change > 0 ? "+" : "", format(change));
}

std::string_view Measure::unit_name() const {
  constexpr std::array<std::string_view, 3> kNames = {"nanoseconds", "bytes", "count"};
  return kNames[index_of(unit)];
}

}  // namespace perilune::profiler
