// Reads the numbers of DWARF's unwind tables from memory, one after another.
//
// The tables may be damaged, or unloaded meanwhile. A read that fails gives 0 and marks the cursor,
// so that a caller need check only once.
#pragma once

#include <cstdint>

#include "profiler/system/processes/memory_reader.h"

namespace perilune::profiler {

class DwarfCursor {
 public:
  DwarfCursor(MemoryReader& memory, std::uintptr_t place) : memory_(memory), place_(place) {}

  [[nodiscard]] std::uintptr_t place() const { return place_; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  void skip(std::uint64_t bytes) { place_ += bytes; }

  // A negative number is given in two's complement, so that sums wrap and can't overflow.
  template <typename Integer>
  std::uint64_t fixed() {
    Integer value = 0;
    if (!memory_.copy(place_, &value, sizeof value)) return fail();
    place_ += sizeof value;
    return static_cast<std::uint64_t>(value);
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(fixed<std::uint8_t>()); }
  std::uint64_t unsigned_leb() { return leb(false); }
  std::uint64_t signed_leb() { return leb(true); }

  // The low four bits of an encoding give the form of the number, and the next three its origin.
  std::uint64_t number(std::uint8_t encoding) {
    switch (encoding & 0x0f) {
      case 0x00:
      case 0x04:
      case 0x0c: return fixed<std::uint64_t>();
      case 0x01: return unsigned_leb();
      case 0x02: return fixed<std::uint16_t>();
      case 0x03: return fixed<std::uint32_t>();
      case 0x09: return signed_leb();
      case 0x0a: return fixed<std::int16_t>();
      case 0x0b: return fixed<std::int32_t>();
      default: return fail();
    }
  }
  std::uintptr_t address(std::uint8_t encoding) {
    constexpr int kAbsolute = 0x00, kFromHere = 0x10;
    const std::uintptr_t here = place_;
    switch (encoding & 0x70) {
      case kAbsolute: return number(encoding);
      case kFromHere: return here + number(encoding);
      default: return fail();
    }
  }

 private:
  std::uint64_t fail() {
    has_failed_ = true;
    return 0;
  }

  // Seven bits to a byte, lowest first. The eighth says that more follow.
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 0x7f) << shift;
      if ((part & 0x80) != 0) continue;
      if (is_signed && (part & 0x40) != 0) value |= (UINT64_MAX << shift) << 7;
      return value;
    }
    return fail();
  }

  MemoryReader& memory_;
  std::uintptr_t place_;
  bool has_failed_ = false;
};

}  // namespace perilune::profiler
