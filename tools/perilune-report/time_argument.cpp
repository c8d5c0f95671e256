#include "tools/perilune-report/time_argument.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace perilune::profiler {
namespace {

// Both keep any sum of times within 64 bits.
constexpr double kMostSeconds = 1e9;
constexpr Nanoseconds kLatestTime = Nanoseconds{1} << 62;

std::optional<TimeBound> parse_seconds(std::string_view text) {
  if (text.ends_with('s')) text.remove_suffix(1);
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || !(seconds >= 0)) return {};
  return TimeBound{std::llround(std::min(seconds, kMostSeconds) * 1e9)};
}

// As the live page shows it: today's, or yesterday's if that is still hours away.
std::optional<TimeBound> parse_time_of_day(const std::string& text) {
  const absl::TimeZone zone = absl::LocalTimeZone();
  for (const int days_ago : {0, 1}) {
    const std::string day = absl::FormatCivilTime(absl::ToCivilDay(absl::Now(), zone) - days_ago);
    absl::Time time;
    if (!absl::ParseTime("%Y-%m-%d %H:%M:%E*S", day + " " + text, zone, &time, nullptr)) break;
    if (time < absl::Now() + absl::Hours(2)) return TimeBound{absl::ToUnixNanos(time), true};
  }
  return std::nullopt;
}

}  // namespace

std::optional<TimeBound> parse_time_bound(const std::string& text) {
  if (const std::optional<TimeBound> seconds = parse_seconds(text)) return seconds;
  // `date --iso-8601=ns` writes a decimal comma.
  std::string spelled = text;
  std::ranges::replace(spelled, ',', '.');
  for (const char* format : {"%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d%ET%H:%M",
                             "%Y-%m-%d %H:%M", "%E4Y%m%d%ET%H%M%E*S", "%Y-%m-%d"}) {
    for (const char* zone : {"%Ez", ""}) {
      absl::Time time;
      if (absl::ParseTime(absl::StrCat(format, zone), spelled, absl::LocalTimeZone(), &time,
                          nullptr)) {
        return TimeBound{std::clamp<Nanoseconds>(absl::ToUnixNanos(time), 1, kLatestTime), true};
      }
    }
  }
  return parse_time_of_day(spelled);
}

}  // namespace perilune::profiler
