// The utf8 library. Lua keeps the original UTF-8, with sequences of up to six bytes, and in strict
// mode refuses what Unicode has since ruled out.

#include <bit>
#include <climits>

#include "runtime/utf8.h"
#include "vm/auxlib/text_buffer.h"
#include "vm/stdlib/module_table.h"
#include "vm/stdlib/positions.h"

namespace perilune {
namespace {

constexpr const char* kInvalidCode = "invalid UTF-8 code";

// The least code that takes 1, 2, ... bytes.
constexpr std::uint32_t kLeastCode[kMaxUtf8Bytes] = {0,        0x80,      0x800,
                                                     0x1'0000, 0x20'0000, 0x400'0000};

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

struct Decoded {
  std::uint32_t code = 0;
  int length = 0;  // 0 if the sequence is invalid
};

// A string's terminator is no continuation byte, so this stops there.
Decoded decode_sequence(const char* at, bool strict) {
  const auto lead = static_cast<unsigned char>(*at);
  if (lead < 0x80) return {lead, 1};
  const int length = std::countl_one(lead);
  if (length < 2 || length > kMaxUtf8Bytes) return {};
  std::uint32_t code = lead & (0x7F >> length);
  for (int next = 1; next < length; ++next) {
    if (!is_continuation(at[next])) return {};
    code = code << 6 | (at[next] & 0x3F);
  }
  const bool outside_unicode = code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF);
  if (code < kLeastCode[length - 1] || (strict && outside_unicode)) return {};
  return {code, length};
}

int utf8_char(lua_State* L) {
  const int count = argument_count(L);
  TextBuffer text(L);
  for (int argument = 1; argument <= count; ++argument) {
    const auto code = static_cast<std::uint64_t>(integer_argument(L, argument));
    require_argument(L, code <= kMaxCodePoint, argument, "value out of range");
    text.commit(encode_utf8(static_cast<std::uint32_t>(code), text.reserve(kMaxUtf8Bytes)).size());
  }
  return text.finish();
}

int utf8_codepoint(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const std::int64_t first = absolute_position(integer_argument(L, 2, 1), text);
  const std::int64_t last = absolute_position(integer_argument(L, 3, first), text);
  const bool strict = !is_true(L, 4);
  require_argument(L, first >= 1, 2, "out of bounds");
  require_argument(L, last <= std::ssize(text), 3, "out of bounds");
  if (first > last) return 0;
  if (last - first >= INT_MAX) library_error(L, "string slice too long");
  luaL_checkstack(L, static_cast<int>(last - first) + 1, "string slice too long");
  int count = 0;
  for (std::int64_t offset = first - 1; offset < last;) {
    const Decoded decoded = decode_sequence(text.data() + offset, strict);
    if (decoded.length == 0) library_error(L, kInvalidCode);
    count += push_integer(L, decoded.code);
    offset += decoded.length;
  }
  return count;
}

int utf8_len(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const std::int64_t first = absolute_position(integer_argument(L, 2, 1), text);
  const std::int64_t last = absolute_position(integer_argument(L, 3, -1), text);
  const bool strict = !is_true(L, 4);
  require_argument(L, first >= 1 && first - 1 <= std::ssize(text), 2,
                   "initial position out of bounds");
  require_argument(L, last <= std::ssize(text), 3, "final position out of bounds");
  vm_of(L).charge(work::of_scanning(std::max<std::int64_t>(last - first, 0)));
  std::int64_t count = 0;
  for (std::int64_t offset = first - 1; offset < last; ++count) {
    const int length = decode_sequence(text.data() + offset, strict).length;
    if (length == 0) {
      push_nil(L);
      return 1 + push_integer(L, offset + 1);
    }
    offset += length;
  }
  return push_integer(L, count);
}

int utf8_offset(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const char* bytes = text.data();
  const std::int64_t size = std::ssize(text);
  std::int64_t steps = integer_argument(L, 2);
  std::int64_t offset =
      absolute_position(integer_argument(L, 3, steps >= 0 ? 1 : size + 1), text) - 1;
  require_argument(L, offset >= 0 && offset <= size, 3, "position out of bounds");
  if (steps != 0 && is_continuation(bytes[offset])) {
    library_error(L, "initial position is a continuation byte");
  }
  const auto back_to_lead = [&] {
    while (offset > 0 && is_continuation(bytes[offset])) --offset;
  };
  back_to_lead();
  for (; steps < 0; ++steps) {
    if (offset-- == 0) return push_nil(L);
    back_to_lead();
  }
  for (; steps > 1; --steps) {
    if (offset++ == size) return push_nil(L);
    while (is_continuation(bytes[offset])) ++offset;
  }
  return push_integer(L, offset + 1);
}

template <bool kStrict>
int next_code(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  // The previous position, counted from 1, is the offset of the byte after its lead.
  auto offset = static_cast<std::size_t>(lua_tointeger(L, 2));
  while (offset < text.size() && is_continuation(text[offset])) ++offset;
  if (offset >= text.size()) return 0;
  const char* at = text.data() + offset;
  const Decoded decoded = decode_sequence(at, kStrict);
  if (decoded.length == 0 || is_continuation(at[decoded.length])) library_error(L, kInvalidCode);
  push_integer(L, static_cast<std::int64_t>(offset) + 1);
  return 1 + push_integer(L, decoded.code);
}

int utf8_codes(lua_State* L) {
  require_argument(L, !is_continuation(*string_argument(L, 1).data()), 1, kInvalidCode);
  lua_pushcfunction(L, is_true(L, 2) ? next_code<false> : next_code<true>);
  lua_pushvalue(L, 1);
  return 2 + push_integer(L, 0);
}

constexpr luaL_Reg kUtf8Functions[] = {
    {"char", utf8_char}, {"codepoint", utf8_codepoint}, {"codes", utf8_codes},
    {"len", utf8_len},   {"offset", utf8_offset},
};

}  // namespace
}  // namespace perilune

int luaopen_utf8(lua_State* L) {
  using namespace std::string_view_literals;
  perilune::push_module(L, perilune::kUtf8Functions);
  perilune::push_string(L, "[\0-\x7F\xC2-\xFD][\x80-\xBF]*"sv);
  lua_setfield(L, -2, "charpattern");
  return 1;
}
