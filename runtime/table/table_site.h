// A table constructor, and what it has learned about the tables it makes.
//
// Its named fields give a shape before any is stored. Many tables get their fields and items only
// later, as in `local self = {}`, so the site looks at how some of its tables turned out, and
// leaves that much room in the cells of the following ones. It looks at each of the first few, and
// then ever more seldom for as long as they turn out alike.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/table/table.h"

namespace perilune {

struct Prototype;

struct TableSite {
  // Few enough to cost nothing, and enough for the median to ignore an odd table.
  static constexpr int kObservations = 7;

  // Most tables are made from these alone, without `construct`.
  Shape* shape;  // null until the site first runs
  CounterCache counter;
  std::uint32_t items;
  TableLayout layout;
  std::int32_t unwatched;  // how many more may be

  std::uint16_t watch_interval;
  std::uint8_t jitter;
  bool has_template;
  std::uint8_t observations;  // up to kObservations
  // The latest first.
  std::array<std::uint8_t, kObservations> seen_fields;
  std::array<std::uint8_t, kObservations> seen_items;
  std::uint32_t other_keys;
  std::span<std::int32_t> keys;  // constants of the prototype
  // Not kept alive, so valid only while the collector's count of marks is the same.
  Table* last_table;
  std::uint64_t last_marks;

  // Makes a table in `destination`, and watches it. Raises.
  void construct(Vm& vm, Prototype& owner, Value& destination);

 private:
  void find_shape(Vm& vm, Prototype& owner);
  void observe(const Table& table);
};

}  // namespace perilune
