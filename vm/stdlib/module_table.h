// Filling in a library's table.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

#include "vm/auxlib/stack_access.h"

namespace perilune {

// Unlike luaL_setfuncs' lists, these have no sentinel.
using FunctionList = std::span<const luaL_Reg>;

// Each of these stores into the table on top of the stack.

inline void set_functions(lua_State* L, FunctionList functions) {
  for (const luaL_Reg& function : functions) {
    lua_pushcfunction(L, function.func);
    lua_setfield(L, -2, function.name);
  }
}

inline void set_integer_field(lua_State* L, const char* key, std::int64_t value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

inline void set_boolean_field(lua_State* L, const char* key, bool value) {
  lua_pushboolean(L, value ? 1 : 0);
  lua_setfield(L, -2, key);
}

// A null `value` stores nil.
inline void set_string_field(lua_State* L, const char* key, const char* value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

inline int push_module(lua_State* L, FunctionList functions) {
  lua_createtable(L, 0, static_cast<int>(functions.size()));
  set_functions(L, functions);
  return 1;
}

// Tells the interpreter which functions it may run in line.
inline void record_intrinsics(lua_State* L,
                              std::initializer_list<std::pair<Intrinsic, lua_CFunction>> known) {
  for (const auto& [which, function] : known) vm_of(L).intrinsics[which] = function;
}

}  // namespace perilune
