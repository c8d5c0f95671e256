#include "vm/stdlib/os_dates.h"

#include <climits>
#include <ctime>
#include <optional>

#include "vm/auxlib/text_buffer.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

struct DateField {
  const char* key;
  int std::tm::* member;
  int offset;                   // Lua's value less C's
  std::optional<int> fallback;  // for os.time; without one, the field is required
};

constexpr DateField kDateFields[] = {
    {"year", &std::tm::tm_year, 1900, {}}, {"month", &std::tm::tm_mon, 1, {}},
    {"day", &std::tm::tm_mday, 0, {}},     {"hour", &std::tm::tm_hour, 0, 12},
    {"min", &std::tm::tm_min, 0, 0},       {"sec", &std::tm::tm_sec, 0, 0},
};

// Into the table on top of the stack.
void store_date(lua_State* L, const std::tm& date) {
  for (const DateField& field : kDateFields) {
    set_integer_field(L, field.key, std::int64_t{date.*field.member} + field.offset);
  }
  set_integer_field(L, "yday", date.tm_yday + 1);
  set_integer_field(L, "wday", date.tm_wday + 1);
  if (date.tm_isdst >= 0) set_boolean_field(L, "isdst", date.tm_isdst != 0);
}

int read_date_field(lua_State* L, const DateField& field) {
  const bool missing = lua_getfield(L, 1, field.key) == LUA_TNIL;
  int converted = 0;
  const std::int64_t value = lua_tointegerx(L, -1, &converted);
  lua_pop(L, 1);
  if (missing && field.fallback) return *field.fallback;
  if (missing) library_error(L, "field '%s' missing in date table", field.key);
  if (converted == 0) library_error(L, "field '%s' is not an integer", field.key);
  if (value > std::int64_t{INT_MAX} + field.offset ||
      value < std::int64_t{INT_MIN} + field.offset) {
    library_error(L, "field '%s' is out-of-bound", field.key);
  }
  return static_cast<int>(value - field.offset);
}

// Also normalises the fields of the table, which is the first argument.
std::time_t time_of_date_table(lua_State* L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  std::tm date{};
  for (const DateField& field : kDateFields) date.*field.member = read_date_field(L, field);
  date.tm_isdst = lua_getfield(L, 1, "isdst") == LUA_TNIL ? -1 : lua_toboolean(L, -1);
  const std::time_t time = std::mktime(&date);
  lua_settop(L, 1);
  store_date(L, date);
  return time;
}

// How much of `text`, which follows a '%', is a conversion of C99's strftime; 0 if none.
std::size_t date_conversion_length(std::string_view text) {
  std::string_view allowed = "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%";
  if (text.starts_with('E')) allowed = "cCxXyY";
  if (text.starts_with('O')) allowed = "deHImMSuUVwWy";
  const std::size_t letter = text.starts_with('E') || text.starts_with('O') ? 1 : 0;
  return letter < text.size() && allowed.find(text[letter]) != allowed.npos ? letter + 1 : 0;
}

int push_formatted_date(lua_State* L, std::string_view format, const std::tm& date) {
  constexpr std::size_t kLongestConversion = 250;
  TextBuffer text(L);
  for (std::size_t at = 0; (at = format.find('%')) != format.npos;) {
    text.append(format.substr(0, at));
    format.remove_prefix(at + 1);
    const std::size_t length = date_conversion_length(format);
    if (length == 0) {
      argument_error(L, 1,
                     lua_pushfstring(L, "invalid conversion specifier '%%%s'", format.data()));
    }
    char conversion[4] = "%";
    format.copy(conversion + 1, length);
    format.remove_prefix(length);
    char* out = text.reserve(kLongestConversion);
    text.commit(std::strftime(out, kLongestConversion, conversion, &date));
  }
  text.append(format);
  return text.finish();
}

}  // namespace

int os_date(lua_State* L) {
  std::string_view format = string_argument(L, 1, "%c");
  const std::time_t time = is_omitted(L, 2) ? std::time(nullptr) : integer_argument(L, 2);
  const bool universal = format.starts_with('!');
  if (universal) format.remove_prefix(1);
  std::tm date{};
  if ((universal ? gmtime_r(&time, &date) : localtime_r(&time, &date)) == nullptr) {
    library_error(L, "date result cannot be represented in this installation");
  }
  if (format != "*t") return push_formatted_date(L, format, date);
  lua_newtable(L);
  store_date(L, date);
  return 1;
}

int os_difftime(lua_State* L) {
  const std::time_t later = integer_argument(L, 1);
  return push_number(L, std::difftime(later, integer_argument(L, 2)));
}

int os_time(lua_State* L) {
  const std::time_t time = is_omitted(L, 1) ? std::time(nullptr) : time_of_date_table(L);
  if (time == -1) library_error(L, "time result cannot be represented in this installation");
  return push_integer(L, time);
}

}  // namespace perilune
