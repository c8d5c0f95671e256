// Named metatables, and the operations that consult a value's metatable.

#include "runtime/conversion.h"
#include "vm/auxlib/errors.h"
#include "vm/capi/slots.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/operations.h"

namespace perilune {
namespace {

// A raw field of the metatable of the value at `index`, or nil.
Value metafield(Thread& thread, int index, const char* name) {
  const Table* metatable = thread.vm->metatable_of(capi::value_at(thread, index));
  return metatable != nullptr ? metatable->get(Value::of(make_string(*thread.vm, name))) : kNil;
}

void push_type_and_address(lua_State* L, int index) {
  const int top = lua_gettop(L);
  const bool named = luaL_getmetafield(L, index, "__name") == LUA_TSTRING;
  lua_pushfstring(L, "%s: %p", named ? lua_tostring(L, -1) : luaL_typename(L, index),
                  lua_topointer(L, index));
  if (lua_gettop(L) > top + 1) lua_replace(L, -2);
}

void push_plain_text(lua_State* L, int index) {
  switch (lua_type(L, index)) {
    case LUA_TNIL: lua_pushliteral(L, "nil"); break;
    case LUA_TBOOLEAN: lua_pushstring(L, lua_toboolean(L, index) != 0 ? "true" : "false"); break;
    case LUA_TNUMBER:  // lua_tolstring converts the copy
    case LUA_TSTRING: lua_pushvalue(L, index); break;
    default: push_type_and_address(L, index);
  }
}

}  // namespace
}  // namespace perilune

int luaL_newmetatable(lua_State* L, const char* tname) {
  if (luaL_getmetatable(L, tname) != LUA_TNIL) return 0;
  lua_pop(L, 1);
  lua_createtable(L, 0, 2);
  lua_pushstring(L, tname);
  lua_setfield(L, -2, "__name");
  lua_pushvalue(L, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, tname);
  return 1;
}

void luaL_setmetatable(lua_State* L, const char* tname) {
  luaL_getmetatable(L, tname);
  lua_setmetatable(L, -2);
}

int luaL_getmetafield(lua_State* L, int obj, const char* e) {
  perilune::Thread& thread = perilune::Thread::of(L);
  const perilune::Value field = perilune::metafield(thread, obj, e);
  return field.is_nil() ? LUA_TNIL : perilune::capi::push_result(thread, field);
}

int luaL_callmeta(lua_State* L, int obj, const char* e) {
  perilune::Thread& thread = perilune::Thread::of(L);
  const perilune::Value method = perilune::metafield(thread, obj, e);
  if (method.is_nil()) return 0;
  const perilune::Value object = perilune::capi::value_at(thread, obj);
  thread.push(method);
  thread.push(object);
  perilune::call(thread, thread.top - 2, 1);
  return 1;
}

const char* luaL_tolstring(lua_State* L, int idx, size_t* len) {
  const int index = lua_absindex(L, idx);
  perilune::Thread& thread = perilune::Thread::of(L);
  const perilune::Value& value = perilune::capi::value_at(L, index);
  if (const auto* custom = thread.vm->find_metamethod(value, perilune::Metamethod::ToString)) {
    thread.push(*custom);
    thread.push(value);
    lua_call(L, 1, 1);
  } else {
    perilune::push_plain_text(L, index);
  }
  const char* text = lua_tolstring(L, -1, len);
  if (text == nullptr) perilune::library_error(L, "'__tostring' must return a string");
  return text;
}

lua_Integer luaL_len(lua_State* L, int idx) {
  using namespace perilune;
  Thread& thread = Thread::of(L);
  const std::optional<std::int64_t> length =
      exact_integer(to_number(length_of(thread, capi::value_at(thread, idx))));
  if (!length) library_error(L, "object length is not an integer");
  return *length;
}
