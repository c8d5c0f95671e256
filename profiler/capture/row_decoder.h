// Decodes the rows that schema.h describes, from bytes that may be anything.
//
// A row that ends early leaves its last fields at their defaults, and one that goes on is skipped
// to its end: that is how older and newer writers differ. Anything else out of range fails the
// decoder, which then reads nothing more.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "profiler/analysis/flat_figures.h"
#include "profiler/capture/schema.h"

namespace perilune::profiler {

class RowDecoder {
 public:
  // Amounts are taken out of `allowance`, so that no sum of them can overflow.
  RowDecoder(std::string_view bytes, std::uint64_t& allowance)
      : rest_(bytes), allowance_(allowance) {}

  void operator()(auto&... values) { ((at_end() ? void() : get(values)), ...); }

  void position(std::int64_t& value) {
    if (at_end()) return;
    const std::uint64_t zigzag = get_varint(2 * static_cast<std::uint64_t>(kLargestTotal));
    value = static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }

  void get_row(auto& row) {
    const std::string_view body = get_bytes(get_varint(rest_.size()));
    const std::string_view after = std::exchange(rest_, body);
    fields(*this, row);
    if (!failed_) rest_ = after;
  }

  std::uint64_t get_varint(std::uint64_t largest) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (value > largest) break;
      if (byte < 0x80) return value;
    }
    fail();
    return 0;
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  void fail() {
    failed_ = true;
    rest_ = {};
  }

  std::string_view get_bytes(std::size_t size) {
    if (size > rest_.size()) fail();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  void get(std::string& text) { text = get_bytes(get_varint(rest_.size())); }
  void get(bool& flag) { flag = get_varint(1) != 0; }
  void get(double& value) {
    const std::string_view bytes = get_bytes(sizeof value);
    std::uint64_t bits = 0;
    for (std::size_t i = bytes.size(); i-- > 0;)
      bits = bits << 8 | static_cast<std::uint8_t>(bytes[i]);
    value = std::bit_cast<double>(bits);
  }
  void get(std::optional<Mode>& mode) {
    const std::uint64_t code = get_varint(index_of(Mode::Trace) + 1);
    if (code > 0) mode = static_cast<Mode>(code - 1);
  }

  template <typename Item>
  void get(std::vector<Item>& items) {
    items.assign(get_varint(rest_.size()), Item{});
    for (Item& item : items) get(item);
  }

  template <typename Item, std::size_t Size>
  void get(std::array<Item, Size>& items) {
    const std::uint64_t count = get_varint(rest_.size());
    Item unknown{};
    for (std::size_t i = 0; i < count; ++i) get(i < Size ? items[i] : unknown);
  }

  template <typename Value>
  void get(Value& value) {
    if constexpr (!NumberField<Value>) {
      get_row(value);
    } else if constexpr (sizeof(Value) < sizeof(std::uint64_t)) {
      value = static_cast<Value>(get_varint((std::uint64_t{1} << (8 * sizeof(Value))) - 1));
    } else {
      const std::uint64_t amount = get_varint(allowance_);
      allowance_ -= amount;
      value = static_cast<Value>(amount);
    }
  }

  std::string_view rest_;
  std::uint64_t& allowance_;
  bool failed_ = false;
};

}  // namespace perilune::profiler
