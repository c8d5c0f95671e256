// Equal keys must have equal bits, so each is brought to one form before it is hashed.
#pragma once

#include <cmath>

#include "runtime/numerals/arithmetic.h"
#include "runtime/value.h"

namespace perilune {

inline Value normalise_key(const Value& key) {
  if (key.tag <= Tag::True) return {key.tag, 0};
  if (key.is_float()) {
    if (const auto integer = exact_integer(key.number())) return Value::of(*integer);
  }
  return key;
}

// Why `key` can't be stored under, or null.
inline const char* key_fault(const Value& key) {
  if (key.is_nil()) return "table index is nil";
  return key.is_float() && std::isnan(key.number()) ? "table index is NaN" : nullptr;
}

}  // namespace perilune
