// Reads the format of string.pack and its relatives as a series of fields. Options that only set
// the byte order or the alignment are absorbed here.
#pragma once

#include <bit>
#include <cstddef>
#include <optional>

#include "vm/abi/lua_abi.h"

namespace perilune {

struct PackField {
  enum class Kind {
    Signed,
    Unsigned,
    Float,
    FixedString,
    CountedString,     // `size` is that of the count
    TerminatedString,  // `size` is 0
    Filler,            // has no value
  };

  Kind kind;
  std::size_t size;
  std::size_t padding = 0;  // before the field
};

// The format is the first argument of the running function, for errors.
class PackFormat {
 public:
  PackFormat(lua_State* L, const char* text) : state_(L), next_(text) {}

  // The next field, aligned for a string that has `offset` bytes so far; null after the last.
  const PackField* next(std::size_t offset);
  bool little_endian() const { return order_ == std::endian::little; }

 private:
  bool read_option();
  bool found(PackField::Kind kind, std::size_t size);
  std::optional<std::size_t> read_count();
  std::size_t read_integer_size(std::size_t fallback);
  std::size_t read_alignment_option();

  lua_State* state_;
  const char* next_;
  PackField field_{};
  std::endian order_ = std::endian::native;
  std::size_t max_alignment_ = 1;
};

}  // namespace perilune
