// Estimates of the bytes that objects take, from `collectgarbage("count")` on 64-bit builds.
#pragma once

#include <bit>
#include <cstdint>

#include "agent/host_lua.h"

namespace perilune::agent {

struct ObjectSizes {
  std::uint64_t table, item, entry, string, function, upvalue, c_upvalue, userdata, coroutine;

  static ObjectSizes of_host() {
    if (host.is_jit()) return {64, 8, 24, 25, 40, 8, 8, 48, 500};
    switch (host.version) {
      case 501: return {64, 16, 40, 25, 40, 8, 16, 40, 1200};
      case 502: return {64, 16, 40, 25, 32, 8, 16, 40, 900};
      case 503: return {56, 16, 32, 25, 32, 8, 16, 40, 900};
      case 504: return {56, 16, 24, 25, 32, 8, 16, 40, 1000};
      default: return {48, 9, 24, 25, 32, 8, 16, 40, 1000};
    }
  }

  // Both parts double as they grow, but a short list is mostly made at its size by a constructor.
  [[nodiscard]] std::uint64_t of_table(std::uint64_t items, std::uint64_t entries) const {
    constexpr std::uint64_t kShortList = 8;
    return table + (item * (items <= kShortList ? items : std::bit_ceil(items))) +
           (entries != 0 ? entry * std::bit_ceil(entries) : 0);
  }
};

}  // namespace perilune::agent
