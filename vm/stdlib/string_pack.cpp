#include "vm/stdlib/string_pack.h"

#include <algorithm>
#include <climits>

#include "runtime/string_hash.h"
#include "vm/auxlib/text_buffer.h"
#include "vm/stdlib/pack_format.h"
#include "vm/stdlib/positions.h"

namespace perilune {
namespace {

using FieldKind = PackField::Kind;

constexpr std::size_t kIntegerBytes = sizeof(std::uint64_t);

// The low `size` bytes, at most eight, widened again.
std::uint64_t truncate_bits(std::uint64_t bits, std::size_t size, bool is_signed) {
  const std::size_t unused = (kIntegerBytes - std::min(size, kIntegerBytes)) * CHAR_BIT;
  const std::uint64_t raised = bits << unused;
  return is_signed ? static_cast<std::int64_t>(raised) >> unused : raised >> unused;
}

// What the bytes above the eighth hold.
char extension_byte(std::uint64_t bits, bool is_signed) {
  return is_signed && static_cast<std::int64_t>(bits) < 0 ? '\xFF' : '\0';
}

// Eight bytes in memory, from or to the format's order.
std::uint64_t in_format_order(std::uint64_t word, const PackFormat& format) {
  const bool is_native = format.little_endian() == (std::endian::native == std::endian::little);
  return is_native ? word : __builtin_bswap64(word);
}

// Where a field's low eight bytes are, within the field and within a word; and its other bytes.
struct IntegerLayout {
  IntegerLayout(const PackFormat& format, std::size_t size)
      : low_size(std::min(size, kIntegerBytes)),
        high_size(size - low_size),
        low_in_field(format.little_endian() ? 0 : high_size),
        high_in_field(format.little_endian() ? low_size : 0),
        low_in_word(format.little_endian() ? 0 : kIntegerBytes - low_size) {}

  std::size_t low_size, high_size, low_in_field, high_in_field, low_in_word;
};

void append_bits(TextBuffer& out, const PackFormat& format, const PackField& field,
                 std::uint64_t bits) {
  const IntegerLayout layout(format, field.size);
  const std::uint64_t word = in_format_order(bits, format);
  char* bytes = out.reserve(field.size);
  copy_text(bytes + layout.low_in_field,
            {reinterpret_cast<const char*>(&word) + layout.low_in_word, layout.low_size});
  std::fill_n(bytes + layout.high_in_field, layout.high_size,
              extension_byte(bits, field.kind == FieldKind::Signed));
  out.commit(field.size);
}

std::uint64_t read_unsigned(std::string_view bytes, const PackFormat& format) {
  if (bytes.size() == kIntegerBytes)
    return in_format_order(load_word<std::uint64_t>(bytes.data()), format);
  std::uint64_t bits = 0;
  for (const unsigned char byte : bytes) bits = bits << CHAR_BIT | byte;
  return format.little_endian()
             ? __builtin_bswap64(bits) >> (kIntegerBytes - bytes.size()) * CHAR_BIT
             : bits;
}

std::uint64_t read_bits(lua_State* L, const PackFormat& format, const PackField& field,
                        const char* bytes) {
  const bool is_signed = field.kind == FieldKind::Signed;
  const IntegerLayout layout(format, field.size);
  const std::uint64_t bits = read_unsigned({bytes + layout.low_in_field, layout.low_size}, format);
  for (const char high : std::string_view(bytes + layout.high_in_field, layout.high_size)) {
    if (high != extension_byte(bits, is_signed)) {
      library_error(L, "%d-byte integer does not fit into Lua Integer",
                    static_cast<int>(field.size));
    }
  }
  return truncate_bits(bits, field.size, is_signed);
}

void pack_text(lua_State* L, int argument, TextBuffer& out, const PackFormat& format,
               const PackField& field) {
  const std::string_view text = string_argument(L, argument);
  std::size_t zeros = 0;
  if (field.kind == FieldKind::FixedString) {
    require_argument(L, text.size() <= field.size, argument, "string longer than given size");
    zeros = field.size - text.size();
  } else if (field.kind == FieldKind::CountedString) {
    require_argument(L, truncate_bits(text.size(), field.size, false) == text.size(), argument,
                     "string length does not fit in given size");
    append_bits(out, format, field, text.size());
  } else {
    require_argument(L, text.find('\0') == text.npos, argument, "string contains zeros");
    zeros = 1;
  }
  out.append(text);
  out.append_repeated('\0', zeros);
}

void pack_value(lua_State* L, int argument, TextBuffer& out, const PackFormat& format,
                const PackField& field) {
  if (field.kind == FieldKind::Float) {
    const double value = number_argument(L, argument);
    append_bits(out, format, field,
                field.size == sizeof(float)
                    ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                    : std::bit_cast<std::uint64_t>(value));
  } else if (field.kind == FieldKind::Signed || field.kind == FieldKind::Unsigned) {
    const bool is_signed = field.kind == FieldKind::Signed;
    const auto bits = static_cast<std::uint64_t>(integer_argument(L, argument));
    require_argument(L, truncate_bits(bits, field.size, is_signed) == bits, argument,
                     is_signed ? "integer overflow" : "unsigned overflow");
    append_bits(out, format, field, bits);
  } else {
    pack_text(L, argument, out, format, field);
  }
}

// `data` starts with the field, and has at least its size. Returns the bytes taken beyond that.
std::size_t unpack_value(lua_State* L, const PackFormat& format, const PackField& field,
                         std::string_view data) {
  if (field.kind == FieldKind::FixedString) {
    push_string(L, data.substr(0, field.size));
    return 0;
  }
  if (field.kind == FieldKind::TerminatedString) {
    const std::size_t length = data.find('\0');
    require_argument(L, length != data.npos, 2, "unfinished string for format 'z'");
    push_string(L, data.substr(0, length));
    return length + 1;
  }
  const std::uint64_t bits = read_bits(L, format, field, data.data());
  if (field.kind == FieldKind::CountedString) {
    require_argument(L, bits <= data.size() - field.size, 2, "data string too short");
    push_string(L, data.substr(field.size, bits));
    return bits;
  }
  if (field.kind != FieldKind::Float) {
    push_integer(L, static_cast<std::int64_t>(bits));
  } else if (field.size == sizeof(float)) {
    push_number(L, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  } else {
    push_number(L, std::bit_cast<double>(bits));
  }
  return 0;
}

}  // namespace

int string_pack(lua_State* L) {
  PackFormat format(L, string_argument(L, 1).data());
  push_nil(L);  // what a missing argument finds, instead of the buffer
  TextBuffer out(L);
  int argument = 1;
  while (const PackField* field = format.next(out.size())) {
    out.append_repeated('\0', field->padding);
    if (field->kind == FieldKind::Filler) {
      out.append_repeated('\0', field->size);
    } else {
      pack_value(L, ++argument, out, format, *field);
    }
  }
  return out.finish();
}

int string_packsize(lua_State* L) {
  PackFormat format(L, string_argument(L, 1).data());
  std::size_t total = 0;
  while (const PackField* field = format.next(total)) {
    require_argument(
        L, field->kind != FieldKind::CountedString && field->kind != FieldKind::TerminatedString, 1,
        "variable-length format");
    total += field->padding + field->size;
    require_argument(L, total <= INT_MAX, 1, "format result too large");
  }
  return push_integer(L, static_cast<std::int64_t>(total));
}

int string_unpack(lua_State* L) {
  PackFormat format(L, string_argument(L, 1).data());
  const std::string_view data = string_argument(L, 2);
  std::size_t offset = start_offset(integer_argument(L, 3, 1), data);
  require_argument(L, offset <= data.size(), 3, "initial position out of string");
  int count = 0;
  while (const PackField* field = format.next(offset)) {
    offset += field->padding;
    require_argument(L, offset + field->size <= data.size(), 2, "data string too short");
    if (field->kind != FieldKind::Filler) {
      if (count >= LUA_MINSTACK - 1) luaL_checkstack(L, 2, "too many results");
      offset += unpack_value(L, format, *field, data.substr(offset));
      ++count;
    }
    offset += field->size;
  }
  return count + push_integer(L, static_cast<std::int64_t>(offset) + 1);
}

}  // namespace perilune
