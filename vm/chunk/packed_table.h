// A table constructor that holds nothing but literals, stored as one string.
//
// A data file is millions of these, each run once. As instructions they would take several times
// the memory of the tables that they make; packed, they take about as much as their source.
// docs/bytecode.md describes the bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <variant>

#include "vm/chunk/bytes.h"

namespace perilune {

// The list items follow it, and then a key and a value for each other entry.
struct PackedHeader {
  std::uint64_t items;
  std::uint64_t keys;
};

// std::monostate is nil.
using PackedValue =
    std::variant<std::monostate, bool, std::int64_t, double, std::string_view, PackedHeader>;

// Throws Refusal, unless the bytes come from the compiler or have passed the verifier.
inline PackedValue take_packed_value(ByteReader& in) {
  switch (static_cast<ConstantTag>(in.take_byte())) {
    case ConstantTag::Nil: return std::monostate();
    case ConstantTag::False: return false;
    case ConstantTag::True: return true;
    case ConstantTag::Integer: return in.take_signed();
    case ConstantTag::Float: return std::bit_cast<double>(in.take_fixed(sizeof(double)));
    case ConstantTag::String: return in.take(in.take_unsigned());
    case ConstantTag::Table: return PackedHeader{in.take_unsigned(), in.take_unsigned()};
  }
  throw Refusal{kMalformed};
}

}  // namespace perilune
