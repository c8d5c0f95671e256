// Named series of numbers: their units, their figures so far, and the values of the open frame.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/core/hash_table.h"
#include "profiler/core/profile.h"

namespace perilune::profiler {

class Columns {
 public:
  // Names may be made from data, and every snapshot copies them.
  static constexpr std::size_t kMostColumns = 4096;

  // Finds or adds a column. Its number never changes. There is none past the limit.
  std::optional<std::uint32_t> find(std::string_view name);
  void set_unit(std::uint32_t column, std::string_view unit);
  void set(std::uint32_t column, double value);

  [[nodiscard]] const std::vector<MetricValue>& open_values() const { return open_; }
  // Ends the open frame, and adds its values to the figures.
  std::vector<MetricValue> close_frame();
  // Drops the figures and the open values. Names and units stay.
  void clear();
  // Drops the figures, and opens again the last value of each column that has none open.
  void reopen();

  // By column number.
  [[nodiscard]] const std::vector<Metric>& figures() const { return figures_; }

 private:
  static constexpr std::uint32_t kUnset = UINT32_MAX;

  HashMap<std::string, std::uint32_t> numbers_;
  std::vector<Metric> figures_;
  std::vector<MetricValue> open_;
  std::vector<std::uint32_t> place_in_open_;  // By column.
};

}  // namespace perilune::profiler
