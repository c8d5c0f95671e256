#include "vm/stdlib/pack_format.h"

#include <algorithm>
#include <climits>

#include "vm/auxlib/errors.h"

namespace perilune {
namespace {

union MostAligned {
  LUAI_MAXALIGN;
};

}  // namespace

// Digits that would overflow an int are left unread, and fail as the next option.
std::optional<std::size_t> PackFormat::read_count() {
  const auto at_digit = [this] { return *next_ >= '0' && *next_ <= '9'; };
  if (!at_digit()) return std::nullopt;
  std::size_t count = 0;
  while (at_digit() && count <= (INT_MAX - 9) / 10) count = count * 10 + (*next_++ - '0');
  return count;
}

std::size_t PackFormat::read_integer_size(std::size_t fallback) {
  constexpr int kWidest = 16;
  const auto size = static_cast<int>(read_count().value_or(fallback));
  if (size < 1 || size > kWidest) {
    library_error(state_, "integral size (%d) out of limits [1,%d]", size, kWidest);
  }
  return size;
}

// Nothing for an option that is only a setting.
std::optional<PackField> PackFormat::read_option() {
  using enum PackField::Kind;
  switch (const char option = *next_++) {
    case 'b': return PackField{Signed, 1};
    case 'B': return PackField{Unsigned, 1};
    case 'h': return PackField{Signed, sizeof(short)};
    case 'H': return PackField{Unsigned, sizeof(short)};
    case 'i': return PackField{Signed, read_integer_size(sizeof(int))};
    case 'I': return PackField{Unsigned, read_integer_size(sizeof(int))};
    case 'l': return PackField{Signed, sizeof(long)};
    case 'L': return PackField{Unsigned, sizeof(long)};
    case 'j': return PackField{Signed, sizeof(lua_Integer)};
    case 'J': return PackField{Unsigned, sizeof(lua_Integer)};
    case 'T': return PackField{Unsigned, sizeof(std::size_t)};
    case 'f': return PackField{Float, sizeof(float)};
    case 'd':
    case 'n': return PackField{Float, sizeof(double)};
    case 's': return PackField{CountedString, read_integer_size(sizeof(std::size_t))};
    case 'z': return PackField{TerminatedString, 0};
    case 'x': return PackField{Filler, 1};
    case 'c':
      if (const auto size = read_count()) return PackField{FixedString, *size};
      library_error(state_, "missing size for format option 'c'");
    case '<': order_ = std::endian::little; break;
    case '>': order_ = std::endian::big; break;
    case '=': order_ = std::endian::native; break;
    case '!': max_alignment_ = read_integer_size(alignof(MostAligned)); break;
    case ' ':
    case 'X': break;  // `next` takes an 'X' that starts a field
    default: library_error(state_, "invalid format option '%c'", option);
  }
  return std::nullopt;
}

// The option after an 'X' gives only its size.
std::size_t PackFormat::read_alignment_option() {
  const std::optional<PackField> model = *next_ != '\0' ? read_option() : std::nullopt;
  require_argument(state_, model && model->kind != PackField::Kind::FixedString && model->size != 0,
                   1, "invalid next option for option 'X'");
  return model->size;
}

std::optional<PackField> PackFormat::next(std::size_t offset) {
  std::optional<PackField> field;
  std::size_t alignment = 0;
  while (!field) {
    if (*next_ == '\0') return std::nullopt;
    if (*next_ == 'X') {
      ++next_;
      alignment = read_alignment_option();
      field = PackField{PackField::Kind::Filler, 0};
    } else {
      field = read_option();
      if (field && field->kind != PackField::Kind::FixedString) alignment = field->size;
    }
  }
  alignment = std::min(alignment, max_alignment_);
  if (alignment > 1) {
    require_argument(state_, std::has_single_bit(alignment), 1,
                     "format asks for alignment not power of 2");
    field->padding = (0 - offset) & (alignment - 1);
  }
  return field;
}

}  // namespace perilune
