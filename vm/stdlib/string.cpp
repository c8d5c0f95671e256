// The string library's table, and its simple functions.

#include <algorithm>
#include <climits>

#include "vm/auxlib/text_buffer.h"
#include "vm/stdlib/library_state.h"
#include "vm/stdlib/module_table.h"
#include "vm/stdlib/positions.h"
#include "vm/stdlib/string_arithmetic.h"
#include "vm/stdlib/string_format.h"
#include "vm/stdlib/string_pack.h"
#include "vm/stdlib/string_search.h"

namespace perilune {
namespace {

int string_len(lua_State* L) { return push_integer(L, std::ssize(string_argument(L, 1))); }

int string_sub(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const std::int64_t first = integer_argument(L, 2);
  const std::string_view part = slice(text, first, integer_argument(L, 3, -1));
  return part.size() == text.size() ? push_value(L, stack_slot(L, 1)) : push_string(L, part);
}

int string_byte(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const std::int64_t first = integer_argument(L, 2, 1);
  const std::string_view part = slice(text, first, integer_argument(L, 3, first));
  if (part.size() >= INT_MAX) library_error(L, "string slice too long");
  const auto count = static_cast<int>(part.size());
  reserve_results(L, count, "string slice too long");
  for (const unsigned char byte : part) push_integer(L, byte);
  return count;
}

int string_char(lua_State* L) {
  const int count = argument_count(L);
  TextBuffer text(L);
  for (int argument = 1; argument <= count; ++argument) {
    const auto code = static_cast<std::uint64_t>(integer_argument(L, argument));
    require_argument(L, code <= UCHAR_MAX, argument, "value out of range");
    text.append(static_cast<char>(code));
  }
  return text.finish();
}

// In blocks of a fixed size, which compilers turn into vector instructions. Returns what is left.
std::string_view flip_ascii_letters(std::string_view text, char first_letter, char*& out) {
  constexpr std::size_t kBlock = 16;
  constexpr unsigned char kLetters = 26;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock), out += kBlock) {
    char block[kBlock];
    std::memcpy(block, text.data(), kBlock);
    for (char& byte : block)
      byte ^= static_cast<unsigned char>(byte - first_letter) < kLetters ? 'a' ^ 'A' : 0;
    std::memcpy(out, block, kBlock);
  }
  return text;
}

template <bool kToUpper>
int string_convert_case(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const CharacterTables& tables = library_state(L).current_characters();
  const ByteMap& map = kToUpper ? tables.upper : tables.lower;
  return push_filled_string(L, text.size(), [&](char* out) {
    const std::string_view rest =
        tables.has_ascii_cases ? flip_ascii_letters(text, kToUpper ? 'a' : 'A', out) : text;
    for (const unsigned char byte : rest) *out++ = map[byte];
  });
}

int string_reverse(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  return push_filled_string(L, text.size(),
                            [text](char* out) { std::ranges::reverse_copy(text, out); });
}

int string_rep(lua_State* L) {
  const std::string_view text = string_argument(L, 1);
  const std::int64_t count = integer_argument(L, 2);
  const std::string_view separator = string_argument(L, 3, "");
  const std::size_t period = text.size() + separator.size();
  if (count <= 0 || period == 0) return push_string(L, "");
  std::size_t total = 0;
  if (__builtin_mul_overflow(period, count, &total) || total > INT_MAX) {
    library_error(L, "resulting string too large");
  }
  total -= separator.size();
  return push_filled_string(L, total, [&](char* out) {
    if (period == 1)
      return static_cast<void>(std::memset(out, text.empty() ? separator[0] : text[0], total));
    copy_text(out, text);
    if (count == 1) return;
    copy_text(out + text.size(), separator);
    for (std::size_t done = period; done < total; done *= 2) {
      copy_text(out + done, {out, std::min(done, total - done)});
    }
  });
}

// The buffer starts at the first piece, because lua_dump takes the function from the top.
int collect_dump(lua_State* L, const void* piece, size_t size, void* data) {
  auto& dump = *static_cast<std::optional<TextBuffer>*>(data);
  if (!dump) dump.emplace(L);
  dump->append({static_cast<const char*>(piece), size});
  return 0;
}

int string_dump(lua_State* L) {
  const bool strip = is_true(L, 2);
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  std::optional<TextBuffer> dump;
  if (lua_dump(L, collect_dump, &dump, strip ? 1 : 0) != 0 || !dump) {
    library_error(L, "unable to dump given function");
  }
  return dump->finish();
}

constexpr luaL_Reg kStringFunctions[] = {
    {"byte", string_byte},
    {"char", string_char},
    {"dump", string_dump},
    {"find", string_find},
    {"format", string_format},
    {"gmatch", string_gmatch},
    {"gsub", string_gsub},
    {"len", string_len},
    {"lower", string_convert_case<false>},
    {"match", string_match},
    {"pack", string_pack},
    {"packsize", string_packsize},
    {"rep", string_rep},
    {"reverse", string_reverse},
    {"sub", string_sub},
    {"unpack", string_unpack},
    {"upper", string_convert_case<true>},
};

// The library is on top of the stack.
void set_string_metatable(lua_State* L) {
  push_string(L, "");
  lua_newtable(L);
  lua_pushvalue(L, -3);
  lua_setfield(L, -2, "__index");
  add_string_arithmetic(L);
  lua_setmetatable(L, -2);
  lua_pop(L, 1);
}

}  // namespace
}  // namespace perilune

int luaopen_string(lua_State* L) {
  using namespace perilune;
  record_intrinsics(L, {{Intrinsic::StringByte, string_byte},
                        {Intrinsic::StringChar, string_char},
                        {Intrinsic::StringLen, string_len},
                        {Intrinsic::StringSub, string_sub}});
  push_module(L, kStringFunctions);
  set_string_metatable(L);
  return 1;
}
