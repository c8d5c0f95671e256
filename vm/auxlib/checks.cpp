// The luaL_check* and luaL_opt* families.

#include <cstring>

#include "vm/auxlib/stack_access.h"
#include "vm/auxlib/userdata_type.h"
#include "vm/capi/slots.h"

using perilune::capi::value_at;

void luaL_checkany(lua_State* L, int arg) {
  perilune::require_argument(L, !lua_isnone(L, arg), arg, "value expected");
}

void luaL_checktype(lua_State* L, int arg, int t) {
  if (t != LUA_TNIL && static_cast<int>(type_of(value_at(L, arg))) == t) return;
  if (lua_type(L, arg) != t) perilune::argument_type_error(L, arg, lua_typename(L, t));
}

lua_Integer luaL_checkinteger(lua_State* L, int arg) {
  if (const auto& given = value_at(L, arg); given.is_integer()) return given.integer();
  int converted = 0;
  const lua_Integer value = lua_tointegerx(L, arg, &converted);
  if (converted != 0) return value;
  if (lua_isnumber(L, arg) == 0) perilune::argument_type_error(L, arg, "number");
  perilune::argument_error(L, arg, "number has no integer representation");
}

lua_Number luaL_checknumber(lua_State* L, int arg) {
  if (const auto& given = value_at(L, arg); given.is_number()) return given.as_float();
  int converted = 0;
  const lua_Number value = lua_tonumberx(L, arg, &converted);
  if (converted == 0) perilune::argument_type_error(L, arg, "number");
  return value;
}

const char* luaL_checklstring(lua_State* L, int arg, size_t* l) {
  if (const auto& given = value_at(L, arg); given.is_string()) {
    if (l != nullptr) *l = given.string()->length;
    return given.string()->data();
  }
  const char* text = lua_tolstring(L, arg, l);
  if (text == nullptr) perilune::argument_type_error(L, arg, "string");
  return text;
}

lua_Integer luaL_optinteger(lua_State* L, int arg, lua_Integer def) {
  return value_at(L, arg).is_nil() ? def : luaL_checkinteger(L, arg);
}

lua_Number luaL_optnumber(lua_State* L, int arg, lua_Number def) {
  return value_at(L, arg).is_nil() ? def : luaL_checknumber(L, arg);
}

const char* luaL_optlstring(lua_State* L, int arg, const char* def, size_t* l) {
  if (!value_at(L, arg).is_nil()) return luaL_checklstring(L, arg, l);
  if (l != nullptr) *l = def != nullptr ? std::strlen(def) : 0;
  return def;
}

int luaL_checkoption(lua_State* L, int arg, const char* def, const char* const lst[]) {
  const char* chosen = def != nullptr && value_at(L, arg).is_nil() ? def : luaL_checkstring(L, arg);
  for (const char* const* option = lst; *option != nullptr; ++option) {
    if (std::strcmp(*option, chosen) == 0) return static_cast<int>(option - lst);
  }
  perilune::argument_error(L, arg, lua_pushfstring(L, "invalid option '%s'", chosen));
}

void* luaL_testudata(lua_State* L, int ud, const char* tname) {
  const perilune::Value& given = value_at(L, ud);
  if (is_named_userdata(*perilune::Thread::of(L).vm, given, tname))
    return given.userdata()->memory();
  void* memory = lua_touserdata(L, ud);
  if (memory == nullptr || lua_getmetatable(L, ud) == 0) return nullptr;
  luaL_getmetatable(L, tname);
  const bool matches = lua_rawequal(L, -1, -2) != 0;
  lua_pop(L, 2);
  return matches ? memory : nullptr;
}

void* luaL_checkudata(lua_State* L, int ud, const char* tname) {
  void* memory = luaL_testudata(L, ud, tname);
  if (memory == nullptr) perilune::argument_type_error(L, ud, tname);
  return memory;
}

void luaL_checkstack(lua_State* L, int sz, const char* msg) {
  if (perilune::make_stack_room(L, L, sz)) return;
  perilune::library_error(L, msg != nullptr ? "stack overflow (%s)" : "stack overflow", msg);
}

void luaL_checkversion_(lua_State* L, lua_Number ver, size_t sz) {
  if (sz != LUAL_NUMSIZES) {
    perilune::library_error(L, "core and library have incompatible numeric types");
  }
  if (ver != lua_version(L)) {
    perilune::library_error(L, "version mismatch: app. needs Lua %f, library provides %f", ver,
                            lua_version(L));
  }
}
