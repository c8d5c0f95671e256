#include "vm/stdlib/pack_format.h"

#include <algorithm>
#include <climits>
#include <utility>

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

bool PackFormat::found(PackField::Kind kind, std::size_t size) {
  field_ = {kind, size};
  return true;
}

// False for an option that is only a setting.
bool PackFormat::read_option() {
  using enum PackField::Kind;
  switch (const char option = *next_++) {
    case 'b': return found(Signed, 1);
    case 'B': return found(Unsigned, 1);
    case 'h': return found(Signed, sizeof(short));
    case 'H': return found(Unsigned, sizeof(short));
    case 'i': return found(Signed, read_integer_size(sizeof(int)));
    case 'I': return found(Unsigned, read_integer_size(sizeof(int)));
    case 'l': return found(Signed, sizeof(long));
    case 'L': return found(Unsigned, sizeof(long));
    case 'j': return found(Signed, sizeof(lua_Integer));
    case 'J': return found(Unsigned, sizeof(lua_Integer));
    case 'T': return found(Unsigned, sizeof(std::size_t));
    case 'f': return found(Float, sizeof(float));
    case 'd':
    case 'n': return found(Float, sizeof(double));
    case 's': return found(CountedString, read_integer_size(sizeof(std::size_t)));
    case 'z': return found(TerminatedString, 0);
    case 'x': return found(Filler, 1);
    case 'c':
      if (const auto size = read_count()) return found(FixedString, *size);
      library_error(state_, "missing size for format option 'c'");
    case '<': order_ = std::endian::little; break;
    case '>': order_ = std::endian::big; break;
    case '=': order_ = std::endian::native; break;
    case '!': max_alignment_ = read_integer_size(alignof(MostAligned)); break;
    case ' ':
    case 'X': break;  // `next` takes an 'X' that starts a field
    default: library_error(state_, "invalid format option '%c'", option);
  }
  return false;
}

// The option after an 'X' gives only its size.
std::size_t PackFormat::read_alignment_option() {
  require_argument(state_,
                   *next_ != '\0' && read_option() && field_.kind != PackField::Kind::FixedString &&
                       field_.size != 0,
                   1, "invalid next option for option 'X'");
  return std::exchange(field_, {PackField::Kind::Filler, 0}).size;
}

const PackField* PackFormat::next(std::size_t offset) {
  std::size_t alignment = 0;
  while (alignment == 0) {
    if (*next_ == '\0') return nullptr;
    if (*next_ == 'X') {
      ++next_;
      alignment = read_alignment_option();
    } else if (read_option()) {
      alignment =
          field_.kind == PackField::Kind::FixedString ? 1 : std::max<std::size_t>(field_.size, 1);
    }
  }
  alignment = std::min(alignment, max_alignment_);
  require_argument(state_, (alignment & (alignment - 1)) == 0, 1,
                   "format asks for alignment not power of 2");
  field_.padding = (0 - offset) & (alignment - 1);
  return &field_;
}

}  // namespace perilune
