#include "profiler/metrics/columns.h"

#include "profiler/analysis/frames.h"
#include "profiler/engine/store/function_table.h"

namespace perilune::profiler {

std::optional<std::uint32_t> Columns::find(std::string_view name) {
  name = name.substr(0, kMaxNameBytes);
  const auto found = numbers_.find(absl::string_view(name.data(), name.size()));
  if (found != numbers_.end()) return found->second;
  if (figures_.size() >= kMostColumns) return std::nullopt;
  const auto column = static_cast<std::uint32_t>(figures_.size());
  std::string key(name);
  numbers_.make_room();
  place_in_open_.resize(column + 1, kUnset);
  figures_.push_back({.name = key});
  numbers_.try_emplace(std::move(key), column);
  return column;
}

void Columns::set_unit(std::uint32_t column, std::string_view unit) {
  figures_[column].unit = unit.substr(0, kMaxNameBytes);
}

void Columns::set(std::uint32_t column, double value) {
  if (place_in_open_[column] == kUnset) {
    open_.push_back({.column = column});
    place_in_open_[column] = static_cast<std::uint32_t>(open_.size() - 1);
  }
  open_[place_in_open_[column]].value = value;
}

std::vector<MetricValue> Columns::close_frame() {
  std::vector<MetricValue> values = open_;
  for (const auto [column, value] : open_) {
    add_value(figures_[column], value);
    place_in_open_[column] = kUnset;
  }
  open_.clear();
  return values;
}

void Columns::clear() {
  for (const MetricValue& value : open_) place_in_open_[value.column] = kUnset;
  open_.clear();
  for (Metric& metric : figures_) metric = {std::move(metric.name), std::move(metric.unit)};
}

void Columns::reopen() {
  for (std::uint32_t column = 0; column < figures_.size(); ++column) {
    Metric& metric = figures_[column];
    if (metric.count > 0 && place_in_open_[column] == kUnset) set(column, metric.last);
    metric = {std::move(metric.name), std::move(metric.unit)};
  }
}

}  // namespace perilune::profiler
