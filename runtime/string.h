// Strings: immutable bytes followed by a NUL, stored after their header.
//
// Short ones are interned, so equal means identical and they carry their hash. Long ones are not,
// and are hashed only if they are used as keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/value.h"

namespace perilune {

struct Vm;

inline constexpr std::size_t kMaxShortString = 40;

struct String : Object {
  std::uint8_t metamethod;  // one more than the Metamethod that this names, or 0
  bool hashed;              // for a long string; until then, `hash` holds the seed
  std::uint32_t hash;
  std::size_t length;

  char* data() { return reinterpret_cast<char*>(this + 1); }
  const char* data() const { return reinterpret_cast<const char*>(this + 1); }
  std::string_view view() const { return {data(), length}; }
  bool is_short() const { return tag == Tag::ShortString; }

  std::uint32_t long_hash();
};

// These raise when memory runs out.
String* make_string(Vm& vm, std::string_view text);
// The caller fills it in. `length` exceeds kMaxShortString.
String* make_long_string(Vm& vm, std::size_t length);

// By the locale's collation, as `<` orders strings: negative, zero or positive.
int compare_strings(const String& a, const String& b);

}  // namespace perilune
