// Numbers as people read them: three significant digits and a unit that fits.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profiler/core/weight_table.h"

namespace perilune::profiler {

std::string format_duration(Nanoseconds duration);                       // "12.3 ms"
std::string format_moment(Nanoseconds time);                             // "1.250 s"
std::string format_bytes(std::int64_t bytes);                            // "1.50 MiB"
std::string format_count(std::int64_t count);                            // "1,234,567"
std::string format_count_of(std::int64_t count, std::string_view noun);  // "1 call", "2 calls"
std::string format_percent(std::int64_t part, std::int64_t whole);       // "12.3%"
std::string format_growth(std::int64_t before, std::int64_t after);      // "-30.0%", "new"

// 0 of a whole that is 0.
double share_of(std::int64_t part, std::int64_t whole);

// "sampled", "estimated" and so on.
std::string_view accuracy_name(Accuracy accuracy);

// What the numbers of one weight mean in one profile.
struct Measure {
  using Unit = WeightFacts::Unit;

  Unit unit = Unit::Count;
  std::string_view title{};  // "wall time"
  std::int64_t scale = 1;    // Stored numbers are this many times the true ones.

  static Measure of(const Profile& profile, Weight weight);

  [[nodiscard]] std::string format(std::int64_t value) const;
  [[nodiscard]] std::string format_change(std::int64_t change) const;  // With its sign.
  // "nanoseconds", "bytes" or "count".
  [[nodiscard]] std::string_view unit_name() const;
};

}  // namespace perilune::profiler
