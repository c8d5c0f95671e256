// The C API: reading values from the stack, pushing them, and operating on them.

#include <algorithm>
#include "runtime/conversion.h"
#include "vm/capi/slots.h"
#include "vm/interpreter/collection.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/operations.h"

using namespace perilune;
using namespace perilune::capi;

namespace {

const char* push_text(Thread& thread, std::string_view text) {
  String* string = make_string(*thread.vm, text);
  thread.push(Value::of(string));
  collect_if_due(thread);
  return string->data();
}

// Replaces the number at `index` by its text.
[[gnu::noinline]] const String* convert_to_string(Thread& thread, int index) {
  char buffer[kMaxNumberText];
  String* string = make_string(*thread.vm, format_number(value_at(thread, index), buffer));
  store_at(thread, index, Value::of(string));
  collect_if_due(thread);
  return string;
}

template <typename Number>
Number report_conversion(std::optional<Number> number, int* converted) {
  if (converted != nullptr) *converted = number.has_value() ? 1 : 0;
  return number.value_or(0);
}

[[gnu::noinline]] lua_Integer convert_to_integer(const Value& value, int* converted) {
  return report_conversion(exact_integer(to_number(value)), converted);
}

[[gnu::noinline]] lua_Number convert_to_float(const Value& value, int* converted) {
  const Value number = to_number(value);
  return report_conversion(number.is_nil() ? std::nullopt : std::optional(number.as_float()),
                           converted);
}

}  // namespace

int lua_type(lua_State* L, int idx) {
  const Value* slot = find_slot(Thread::of(L), idx);
  return slot != nullptr ? static_cast<int>(type_of(*slot)) : LUA_TNONE;
}

const char* lua_typename(lua_State* /*L*/, int tp) {
  return tp == LUA_TNONE ? "no value" : type_name(static_cast<Type>(tp));
}

int lua_isnumber(lua_State* L, int idx) { return to_number(value_at(L, idx)).is_number(); }
int lua_isinteger(lua_State* L, int idx) { return value_at(L, idx).is_integer(); }
int lua_iscfunction(lua_State* L, int idx) { return value_at(L, idx).is_native(); }
int lua_toboolean(lua_State* L, int idx) { return value_at(L, idx).is_true(); }

int lua_isstring(lua_State* L, int idx) {
  const Value& value = value_at(L, idx);
  return value.is_string() || value.is_number();
}

int lua_isuserdata(lua_State* L, int idx) {
  const Tag tag = value_at(L, idx).tag;
  return tag == Tag::Userdata || tag == Tag::LightUserdata;
}

lua_Number lua_tonumberx(lua_State* L, int idx, int* isnum) {
  const Value& value = value_at(L, idx);
  if (!value.is_number()) return convert_to_float(value, isnum);
  return report_conversion(std::optional(value.as_float()), isnum);
}

lua_Integer lua_tointegerx(lua_State* L, int idx, int* isnum) {
  const Value& value = value_at(L, idx);
  if (!value.is_integer()) return convert_to_integer(value, isnum);
  return report_conversion(std::optional(value.integer()), isnum);
}

const char* lua_tolstring(lua_State* L, int idx, size_t* len) {
  const Value& value = value_at(L, idx);
  const String* string = value.is_string() ? value.string() : nullptr;
  if (value.is_number()) string = convert_to_string(Thread::of(L), idx);
  if (len != nullptr) *len = string != nullptr ? string->length : 0;
  return string != nullptr ? string->data() : nullptr;
}

lua_Unsigned lua_rawlen(lua_State* L, int idx) {
  const Value& value = value_at(L, idx);
  if (value.is_table()) return static_cast<lua_Unsigned>(value.table()->length());
  if (value.is_string()) return value.string()->length;
  return value.tag == Tag::Userdata ? value.userdata()->size : 0;
}

lua_CFunction lua_tocfunction(lua_State* L, int idx) {
  const Value& value = value_at(L, idx);
  return value.is_native() ? native_function_of(value) : nullptr;
}

void* lua_touserdata(lua_State* L, int idx) {
  const Value& value = value_at(L, idx);
  if (value.tag == Tag::Userdata) return value.userdata()->memory();
  return value.tag == Tag::LightUserdata ? value.pointer() : nullptr;
}

lua_State* lua_tothread(lua_State* L, int idx) {
  const Value& value = value_at(L, idx);
  return value.tag == Tag::Thread ? value.thread()->state() : nullptr;
}

const void* lua_topointer(lua_State* L, int idx) {
  const Value& value = value_at(L, idx);
  if (value.tag == Tag::Userdata) return value.userdata()->memory();
  if (value.tag == Tag::Thread) return value.thread()->state();
  return value.tag >= Tag::LightUserdata ? value.pointer() : nullptr;
}

void lua_pushnil(lua_State* L) { Thread::of(L).top++->set_nil(); }
void lua_pushboolean(lua_State* L, int b) { Thread::of(L).top++->set_boolean(b != 0); }
void lua_pushnumber(lua_State* L, lua_Number n) { Thread::of(L).push(Value::of(n)); }
void lua_pushinteger(lua_State* L, lua_Integer n) {
  Thread::of(L).push(Value::of(std::int64_t{n}));
}
void lua_pushlightuserdata(lua_State* L, void* p) {
  Thread::of(L).push(Value::at(Tag::LightUserdata, p));
}

const char* lua_pushlstring(lua_State* L, const char* s, size_t len) {
  return push_text(Thread::of(L), {len == 0 ? "" : s, len});
}

const char* lua_pushstring(lua_State* L, const char* s) {
  if (s != nullptr) return push_text(Thread::of(L), s);
  lua_pushnil(L);
  return nullptr;
}

const char* lua_pushvfstring(lua_State* L, const char* fmt, va_list argp) {
  const String* string = push_formatted_list(Thread::of(L), fmt, argp);
  collect_if_due(Thread::of(L));
  return string->data();
}

const char* lua_pushfstring(lua_State* L, const char* fmt, ...) {
  va_list arguments;
  va_start(arguments, fmt);
  const char* text = lua_pushvfstring(L, fmt, arguments);
  va_end(arguments);
  return text;
}

void lua_pushcclosure(lua_State* L, lua_CFunction fn, int n) {
  Thread& thread = Thread::of(L);
  if (n == 0) return thread.push(Value::of(fn));
  auto* closure = thread.vm->heap.make<NativeClosure>(Tag::NativeClosure, AllocationType::Closure,
                                                      sizeof(NativeClosure) + n * sizeof(Value));
  closure->function = fn;
  closure->variant = 0;
  closure->upvalue_count = static_cast<std::uint8_t>(n);
  thread.top -= n;
  std::copy_n(thread.top, n, closure->upvalues().begin());
  thread.push(Value::of(closure));
  collect_if_due(thread);
}

int lua_pushthread(lua_State* L) {
  Thread& thread = Thread::of(L);
  thread.push(Value::of(&thread));
  return &thread == thread.vm->main_thread;
}

size_t lua_stringtonumber(lua_State* L, const char* s) {
  const std::string_view text = s;
  const Value number = parse_number(text);
  if (number.is_nil()) return 0;
  Thread::of(L).push(number);
  return text.size() + 1;
}

void lua_arith(lua_State* L, int op) {
  Thread& thread = Thread::of(L);
  const int operands = op == LUA_OPUNM || op == LUA_OPBNOT ? 1 : 2;
  const Value result =
      arithmetic(thread, static_cast<Metamethod>(op), thread.top[-operands], thread.top[-1]);
  thread.top -= operands;
  thread.push(result);
}

int lua_rawequal(lua_State* L, int idx1, int idx2) {
  const Value* left = find_slot(Thread::of(L), idx1);
  const Value* right = find_slot(Thread::of(L), idx2);
  return left != nullptr && right != nullptr && raw_equal(*left, *right);
}

int lua_compare(lua_State* L, int idx1, int idx2, int op) {
  Thread& thread = Thread::of(L);
  const Value* left = find_slot(thread, idx1);
  const Value* right = find_slot(thread, idx2);
  const auto relation = static_cast<Metamethod>(static_cast<int>(Metamethod::Equal) + op);
  return left != nullptr && right != nullptr && compare(thread, relation, *left, *right);
}

void lua_concat(lua_State* L, int n) {
  if (n == 0) {
    push_text(Thread::of(L), "");
    return;
  }
  concat(Thread::of(L), n);
  collect_if_due(Thread::of(L));
}

void lua_len(lua_State* L, int idx) {
  const Value length = length_of(Thread::of(L), value_at(L, idx));
  Thread::of(L).push(length);
}
