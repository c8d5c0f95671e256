// Named metatables, and the operations that consult a value's metatable.

#include "vm/auxlib/errors.h"
#include "vm/capi/slots.h"

namespace perilune {
namespace {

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
  if (lua_getmetatable(L, obj) == 0) return LUA_TNIL;
  lua_pushstring(L, e);
  const int type = lua_rawget(L, -2);
  lua_replace(L, -2);
  if (type == LUA_TNIL) lua_pop(L, 1);
  return type;
}

int luaL_callmeta(lua_State* L, int obj, const char* e) {
  const int object = lua_absindex(L, obj);
  if (luaL_getmetafield(L, object, e) == LUA_TNIL) return 0;
  lua_pushvalue(L, object);
  lua_call(L, 1, 1);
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
  lua_len(L, idx);
  int converted = 0;
  const lua_Integer length = lua_tointegerx(L, -1, &converted);
  if (converted == 0) perilune::library_error(L, "object length is not an integer");
  lua_pop(L, 1);
  return length;
}
