// The basic library.

#include <cstdio>

#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/control.h"
#include "vm/stdlib/base_chunks.h"
#include "vm/stdlib/base_collector.h"
#include "vm/stdlib/gathered_write.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

[[noreturn]] void raise_first_argument(lua_State* L, std::int64_t level) {
  lua_settop(L, 1);
  if (stack_slot(L, 1).is_string() && level > 0) {
    luaL_where(L, static_cast<int>(level));
    lua_insert(L, 1);
    lua_concat(L, 2);
  }
  raise_top(L);
}

int base_error(lua_State* L) { raise_first_argument(L, integer_argument(L, 2, 1)); }

int base_assert(lua_State* L) {
  if (any_argument(L, 1).is_true()) return argument_count(L);
  if (argument_count(L) == 1) push_string(L, "assertion failed!");
  lua_remove(L, 1);
  raise_first_argument(L, 1);
}

// The interpreter does this itself when Lua code calls. `handler` is 1 if there is one, or else 0.
int call_protected(lua_State* L, int handler) {
  const int arguments = argument_count(L) - 1 - handler;
  arrange_protected_call(Thread::of(L), &stack_slot(L, 1 + handler));
  const int status = lua_pcallk(L, arguments, LUA_MULTRET, handler, handler, finish_protected_call);
  return finish_protected_call(L, status, handler);
}

int base_pcall(lua_State* L) {
  any_argument(L, 1);
  return call_protected(L, 0);
}

int base_xpcall(lua_State* L) {
  if (!argument_at(L, 2).is_function()) argument_type_error(L, 2, "function");
  return call_protected(L, 1);
}

int base_print(lua_State* L) {
  const int count = argument_count(L);
  GatheredWrite out(stdout);
  for (int argument = 1; argument <= count; ++argument) {
    char digits[kMaxNumberText];
    std::optional<std::string_view> text = plain_text_of(L, stack_slot(L, argument), digits);
    if (!text) {
      out.flush();
      text = convert_to_text(L, argument);
    }
    if (argument > 1) out.add("\t");
    out.add(*text);
  }
  out.add("\n");
  out.flush();
  std::fflush(stdout);
  return 0;
}

int base_warn(lua_State* L) {
  const int count = argument_count(L);
  // All are checked first, so that an error leaves no warning unfinished.
  for (int argument = 1; argument <= std::max(count, 1); ++argument) string_argument(L, argument);
  for (int argument = 1; argument <= count; ++argument) {
    lua_warning(L, string_argument(L, argument).data(), argument < count ? 1 : 0);
  }
  return 0;
}

int base_type(lua_State* L) {
  return push_value(L,
                    Value::of(vm_of(L).type_names[static_cast<int>(type_of(any_argument(L, 1)))]));
}

int base_tostring(lua_State* L) {
  const Value& value = any_argument(L, 1);
  char digits[kMaxNumberText];
  if (const auto text = plain_text_of(L, value, digits)) {
    return value.is_string() ? push_value(L, value) : push_string(L, *text);
  }
  luaL_tolstring(L, 1, nullptr);
  return 1;
}

// Wraps around on overflow. Nil if the text is not a numeral of that base.
Value parse_in_base(std::string_view text, std::uint64_t base) {
  constexpr std::string_view kSpaces = " \f\n\r\t\v";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) return kNil;
  std::uint64_t value = 0;
  for (const char byte : text) {
    std::uint64_t digit = base;
    if (byte >= '0' && byte <= '9') digit = byte - '0';
    if (byte >= 'a' && byte <= 'z') digit = byte - 'a' + 10;
    if (byte >= 'A' && byte <= 'Z') digit = byte - 'A' + 10;
    if (digit >= base) return kNil;
    value = value * base + digit;
  }
  return {Tag::Integer, negative ? 0 - value : value};
}

int base_tonumber(lua_State* L) {
  if (is_omitted(L, 2)) return push_value(L, to_number(any_argument(L, 1)));
  const std::int64_t base = integer_argument(L, 2);
  if (!stack_slot(L, 1).is_string()) argument_type_error(L, 1, "string");
  require_argument(L, base >= 2 && base <= 36, 2, "base out of range");
  return push_value(L, parse_in_base(string_argument(L, 1), base));
}

int base_select(lua_State* L) {
  const int count = argument_count(L) - 1;
  const Value& selector = argument_at(L, 1);
  if (selector.is_string() && selector.string()->data()[0] == '#') return push_integer(L, count);
  const std::int64_t position = integer_argument(L, 1);
  require_argument(L, position != 0 && position >= -count, 1, "index out of range");
  return static_cast<int>(position < 0 ? -position
                                       : std::max<std::int64_t>(count - position + 1, 0));
}

int base_next(lua_State* L) {
  const Table& table = table_argument(L, 1);
  const std::uint32_t position = table.position_after(argument_at(L, 2));
  if (position == Table::kEnd) {
    lua_settop(L, 2);
    lua_next(L, 1);  // raises
  }
  Thread& thread = Thread::of(L);
  if (table.next(position, thread.top) == Table::kEnd) return push_nil(L);
  thread.top += 2;
  return 2;
}

int return_iteration(lua_State* /*L*/, int /*status*/, lua_KContext /*context*/) { return 3; }

int base_pairs(lua_State* L) {
  const Value subject = any_argument(L, 1);
  const Value* custom = vm_of(L).find_metamethod(subject, Metamethod::Pairs);
  push_value(L, custom != nullptr ? *custom : Value::of(base_next));
  push_value(L, subject);
  if (custom != nullptr) {
    lua_callk(L, 1, 3, 0, return_iteration);
  } else {
    push_nil(L);
  }
  return 3;
}

int ipairs_step(lua_State* L) {
  const std::int64_t index = wrapping_add(integer_argument(L, 2), 1);
  push_integer(L, index);
  return lua_geti(L, 1, index) == LUA_TNIL ? 1 : 2;
}

int base_ipairs(lua_State* L) {
  const Value subject = any_argument(L, 1);
  push_value(L, Value::of(ipairs_step));
  push_value(L, subject);
  return 2 + push_integer(L, 0);
}

int base_getmetatable(lua_State* L) {
  const Vm& vm = vm_of(L);
  const Table* metatable = vm.metatable_of(any_argument(L, 1));
  if (metatable == nullptr) return push_nil(L);
  const Value* disguise = vm.find_metamethod(metatable, Metamethod::Metatable);
  return push_value(L, disguise != nullptr ? *disguise : Value::of(metatable));
}

int base_setmetatable(lua_State* L) {
  const Table& table = table_argument(L, 1);
  const Value& metatable = argument_at(L, 2);
  if (argument_count(L) < 2 || (!metatable.is_nil() && !metatable.is_table())) {
    argument_type_error(L, 2, "nil or table");
  }
  Vm& vm = vm_of(L);
  if (vm.find_metamethod(table.metatable, Metamethod::Metatable) != nullptr) {
    library_error(L, "cannot change a protected metatable");
  }
  vm.set_metatable(stack_slot(L, 1), metatable.is_nil() ? nullptr : metatable.table());
  return push_value(L, stack_slot(L, 1));
}

int base_rawequal(lua_State* L) {
  const Value& left = any_argument(L, 1);
  return push_boolean(L, raw_equal(left, any_argument(L, 2)));
}

int base_rawlen(lua_State* L) {
  const Value& value = argument_at(L, 1);
  if (value.is_table()) return push_integer(L, value.table()->length());
  if (!value.is_string()) argument_type_error(L, 1, "table or string");
  return push_integer(L, std::ssize(value.string()->view()));
}

int base_rawget(lua_State* L) {
  const Table& table = table_argument(L, 1);
  const Value& key = any_argument(L, 2);
  return push_value(L, key.is_nil() ? kNil : table.get(key));
}

int base_rawset(lua_State* L) {
  table_argument(L, 1);
  any_argument(L, 2);
  any_argument(L, 3);
  lua_settop(L, 3);
  lua_rawset(L, 1);
  return 1;
}

constexpr luaL_Reg kBaseFunctions[] = {
    {"assert", base_assert},
    {"collectgarbage", base_collectgarbage},
    {"dofile", base_dofile},
    {"error", base_error},
    {"getmetatable", base_getmetatable},
    {"ipairs", base_ipairs},
    {"load", base_load},
    {"loadfile", base_loadfile},
    {"next", base_next},
    {"pairs", base_pairs},
    {"pcall", base_pcall},
    {"print", base_print},
    {"rawequal", base_rawequal},
    {"rawget", base_rawget},
    {"rawlen", base_rawlen},
    {"rawset", base_rawset},
    {"select", base_select},
    {"setmetatable", base_setmetatable},
    {"tonumber", base_tonumber},
    {"tostring", base_tostring},
    {"type", base_type},
    {"warn", base_warn},
    {"xpcall", base_xpcall},
};

}  // namespace
}  // namespace perilune

int luaopen_base(lua_State* L) {
  using namespace perilune;
  record_intrinsics(L, {{Intrinsic::Assert, base_assert},
                        {Intrinsic::GetMetatable, base_getmetatable},
                        {Intrinsic::Ipairs, base_ipairs},
                        {Intrinsic::IpairsStep, ipairs_step},
                        {Intrinsic::Next, base_next},
                        {Intrinsic::Pairs, base_pairs},
                        {Intrinsic::Pcall, base_pcall},
                        {Intrinsic::RawEqual, base_rawequal},
                        {Intrinsic::RawGet, base_rawget},
                        {Intrinsic::Select, base_select},
                        {Intrinsic::SetMetatable, base_setmetatable},
                        {Intrinsic::Type, base_type},
                        {Intrinsic::Xpcall, base_xpcall}});
  lua_pushglobaltable(L);
  set_functions(L, kBaseFunctions);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, LUA_GNAME);
  set_string_field(L, "_VERSION", LUA_VERSION);
  return 1;
}
