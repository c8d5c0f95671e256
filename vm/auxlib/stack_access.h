// Reading arguments and pushing results straight from and to a thread's stack. A library function
// is mostly these steps, and through the C API each would be a call that decodes an index.
//
// Arguments are numbered from 1. Whatever is unusual goes to the luaL_check* functions, which
// convert it or word the error. A reference into the stack is good only until the next push of a
// string, or call.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/conversion.h"
#include "runtime/vm.h"
#include "vm/auxlib/errors.h"
#include "vm/interpreter/collection.h"

namespace perilune {

inline Vm& vm_of(lua_State* L) { return *Thread::of(L).vm; }

// Values that have been pushed count too.
inline int argument_count(lua_State* L) {
  const Thread& thread = Thread::of(L);
  return static_cast<int>(thread.top - thread.frame->base);
}

// It must exist.
inline Value& stack_slot(lua_State* L, int index) { return Thread::of(L).frame->base[index - 1]; }

// Nil if it is missing.
inline const Value& argument_at(lua_State* L, int argument) {
  const Value* slot = &stack_slot(L, argument);
  return slot < Thread::of(L).top ? *slot : kNil;
}

// Of the running C closure.
inline Value& upvalue_at(lua_State* L, int upvalue) {
  return Thread::of(L).frame->function().native_closure()->upvalues()[upvalue - 1];
}

inline bool is_omitted(lua_State* L, int argument) { return argument_at(L, argument).is_nil(); }
inline bool is_true(lua_State* L, int argument) { return argument_at(L, argument).is_true(); }

inline const Value& any_argument(lua_State* L, int argument) {
  require_argument(L, &stack_slot(L, argument) < Thread::of(L).top, argument, "value expected");
  return stack_slot(L, argument);
}

[[gnu::always_inline]] inline std::int64_t integer_argument(lua_State* L, int argument) {
  const Value& value = argument_at(L, argument);
  if (value.is_integer()) [[likely]]
    return value.integer();
  return luaL_checkinteger(L, argument);
}

[[gnu::always_inline]] inline std::int64_t integer_argument(lua_State* L, int argument,
                                                            std::int64_t fallback) {
  return is_omitted(L, argument) ? fallback : integer_argument(L, argument);
}

inline double number_argument(lua_State* L, int argument) {
  const Value& value = argument_at(L, argument);
  if (value.is_number()) [[likely]]
    return value.as_float();
  return luaL_checknumber(L, argument);
}

// A number is converted in its slot.
[[gnu::always_inline]] inline String& string_object_argument(lua_State* L, int argument) {
  if (!argument_at(L, argument).is_string()) [[unlikely]]
    luaL_checkstring(L, argument);
  return *stack_slot(L, argument).string();
}

// A NUL follows the view.
inline std::string_view string_argument(lua_State* L, int argument) {
  return string_object_argument(L, argument).view();
}

inline std::string_view string_argument(lua_State* L, int argument, std::string_view fallback) {
  return is_omitted(L, argument) ? fallback : string_argument(L, argument);
}

inline Table& table_argument(lua_State* L, int argument) {
  const Value& value = argument_at(L, argument);
  if (!value.is_table()) [[unlikely]]
    argument_type_error(L, argument, "table");
  return *value.table();
}

// What concatenation makes of a string or a number. `digits` has kMaxNumberText bytes.
inline std::optional<std::string_view> text_of(const Value& value, char* digits) {
  if (value.is_string()) return value.string()->view();
  if (value.is_number()) return format_number(value, digits);
  return std::nullopt;
}

// What `tostring` makes of one, unless it has a metamethod for that.
inline std::optional<std::string_view> plain_text_of(lua_State* L, const Value& value,
                                                     char* digits) {
  if (vm_of(L).find_metamethod(value, Metamethod::ToString) != nullptr) return std::nullopt;
  return text_of(value, digits);
}

// Replaces any value by what `tostring` makes of it.
inline std::string_view convert_to_text(lua_State* L, int argument) {
  luaL_tolstring(L, argument, nullptr);
  return (stack_slot(L, argument) = *--Thread::of(L).top).string()->view();
}

// As lua_checkstack on `thread`, but false only at the stack's limit: lack of memory raises in `L`.
inline bool make_stack_room(lua_State* L, lua_State* thread, int slots) {
  if (lua_checkstack(thread, slots) != 0) return true;
  if (Thread::of(thread).can_grow_by(slots)) allocation_failed(L);
  return false;
}

// Makes room for `count` values beyond the few that any C function may push.
inline void reserve_results(lua_State* L, int count, const char* complaint) {
  if (count >= LUA_MINSTACK / 2) luaL_checkstack(L, count, complaint);
}

// Each of these returns the number of values pushed, so that a function can return it.

inline int push_value(lua_State* L, const Value& value) {
  Thread::of(L).push(value);
  return 1;
}
inline int push_nil(lua_State* L) { return push_value(L, kNil); }
inline int push_boolean(lua_State* L, bool truth) { return push_value(L, Value::of(truth)); }
inline int push_integer(lua_State* L, std::int64_t value) {
  return push_value(L, Value::of(value));
}
inline int push_number(lua_State* L, double value) { return push_value(L, Value::of(value)); }

inline int push_new_object(lua_State* L, const Object* object) {
  push_value(L, Value::of(object));
  collect_if_due(Thread::of(L));
  return 1;
}

[[gnu::always_inline]] inline int push_string(lua_State* L, std::string_view text) {
  Vm& vm = vm_of(L);
  if (text.size() == 1) {
    return push_value(L, Value::at(Tag::ShortString, vm.strings.character(vm, text[0])));
  }
  return push_new_object(
      L, text.size() <= kMaxShortString ? vm.strings.intern(vm, text) : make_string(vm, text));
}

// `fill(char*)` writes exactly `length` bytes, and neither raises nor allocates.
template <typename Fill>
int push_filled_string(lua_State* L, std::size_t length, Fill fill) {
  char bytes[kMaxShortString];
  String* string = length > kMaxShortString ? make_long_string(vm_of(L), length) : nullptr;
  fill(string != nullptr ? string->data() : bytes);
  return string != nullptr ? push_new_object(L, string) : push_string(L, {bytes, length});
}

}  // namespace perilune
