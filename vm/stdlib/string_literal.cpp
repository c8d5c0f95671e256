#include "vm/stdlib/string_literal.h"

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cmath>
#include <cstdio>

namespace perilune {
namespace {

// A NUL follows `text`.
void append_quoted(TextBuffer& out, std::string_view text) {
  out.append('"');
  for (const char& character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '"' || byte == '\\' || byte == '\n') {
      out.append('\\');
    } else if ((byte < ' ' || byte > '~') && std::iscntrl(byte) != 0) {
      const char next = (&character)[1];
      const bool digit_follows = next >= '0' && next <= '9';
      out.append('\\');
      if (digit_follows || byte >= 100) out.append(static_cast<char>('0' + byte / 100));
      if (digit_follows || byte >= 10) out.append(static_cast<char>('0' + byte / 10 % 10));
      out.append(static_cast<char>('0' + byte % 10));
      continue;
    }
    out.append(character);
  }
  out.append('"');
}

void append_float_literal(TextBuffer& out, double value) {
  if (std::isnan(value)) return out.append("(0/0)");
  if (std::isinf(value)) return out.append(value > 0 ? "1e9999" : "-1e9999");
  char* text = out.reserve(kMaxNumberText);
  const int length = std::snprintf(text, kMaxNumberText, "%a", value);
  std::replace(text, text + length, lua_getlocaledecpoint(), '.');
  out.commit(length);
}

void append_integer_literal(TextBuffer& out, std::int64_t value) {
  // In decimal, this one would read back as the negation of a float.
  if (value == LUA_MININTEGER) return out.append("0x8000000000000000");
  out.commit(format_integer(value, out.reserve(kMaxNumberText)));
}

}  // namespace

void append_literal(lua_State* L, TextBuffer& out, int argument) {
  const Value value = stack_slot(L, argument);
  if (value.is_string()) return append_quoted(out, value.string()->view());
  if (value.is_integer()) return append_integer_literal(out, value.integer());
  if (value.is_float()) return append_float_literal(out, value.number());
  require_argument(L, value.is_nil() || value.is_boolean(), argument, "value has no literal form");
  luaL_tolstring(L, argument, nullptr);
  out.append_top();
}

}  // namespace perilune
